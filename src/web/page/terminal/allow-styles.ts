/**
 * xterm.js styles itself in two ways that the content security policy forbids, and has no option for a nonce. So style
 * elements that a script creates get the page's nonce, and spans' style attributes go through the CSS object
 * model. Markup gains nothing by this, as the parser calls neither.
 */
export function allowScriptedStyles(): void {
  const nonce = document.querySelector<HTMLLinkElement>('link[rel=stylesheet]')?.nonce ?? '';
  document.createElement = (tag: string): HTMLElement => {
    const element = Document.prototype.createElement.call(document, tag);
    if (tag === 'style') element.nonce = nonce;
    if (tag === 'span') element.setAttribute = setAttribute;
    return element;
  };
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}
