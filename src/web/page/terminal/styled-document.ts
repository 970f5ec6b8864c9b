/**
 * The document for xterm.js, which styles itself in two ways that the content security policy forbids. Its style
 * elements get the page's nonce, and its style attributes go through the CSS object model.
 */
export function styledDocument(): Document {
  const nonce = document.querySelector<HTMLLinkElement>('link[rel=stylesheet]')?.nonce ?? '';
  const createElement = (tag: string): HTMLElement => {
    const element = document.createElement(tag);
    if (tag === 'style') element.nonce = nonce;
    if (tag === 'span') element.setAttribute = setAttribute;
    return element;
  };
  return new Proxy(document, {
    get(target, property) {
      const value: unknown = property === 'createElement' ? createElement : Reflect.get(target, property);
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}
