import DOMPurify from 'dompurify';
import hljs from 'highlight.js/lib/common';
import { Marked, type Token } from 'marked';

// The only place where text becomes HTML. Markup in the text is escaped, the result is sanitised all the same, and
// the content security policy stands behind both.

/** Highlighting more than this would make a phone stutter. */
const MAX_HIGHLIGHTED_LENGTH = 30_000;

const ALLOWED = {
  ALLOWED_TAGS:
    'p br hr h1 h2 h3 h4 h5 h6 strong em del a code pre span blockquote ul ol li table thead tbody tr th td'.split(' '),
  ALLOWED_ATTR: ['href', 'class', 'start', 'align'],
  ADD_URI_SAFE_ATTR: ['start', 'align'],
  ALLOWED_URI_REGEXP: /^(?:https?:\/\/|mailto:)/i,
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
};

DOMPurify.addHook('afterSanitizeAttributes', (element) => {
  // What can scroll sideways has to be within the keyboard's reach.
  if (element.matches('pre, table')) element.setAttribute('tabindex', '0');
  const href = element.getAttribute('href');
  if (!href) return;
  element.setAttribute('title', href);
  element.setAttribute('target', '_blank');
  element.setAttribute('rel', 'noopener noreferrer');
});

const marked = new Marked({
  breaks: true,
  // With no HTML tokens at all, a tag is ordinary text.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    image: ({ href, text }) => `<a href="${escaped(href)}">[image${text ? `: ${escaped(text)}` : ''}]</a>`,
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
    code: ({ text, lang }) => `<pre><code>${highlight(text, lang)}</code></pre>`,
  },
});

export function blocksOf(markdown: string): Token[] {
  return marked.lexer(markdown).filter(({ type }) => type !== 'space' && type !== 'def');
}

export function blockHtml(block: Token): string {
  return DOMPurify.sanitize(marked.parser([block]), ALLOWED);
}

export function codeHtml(text: string, language: string | undefined): string {
  return DOMPurify.sanitize(`<code>${highlight(text, language)}</code>`, ALLOWED);
}

function highlight(text: string, info = ''): string {
  const [language = ''] = info.split(/\s/);
  if (text.length > MAX_HIGHLIGHTED_LENGTH || !hljs.getLanguage(language)) return escaped(text);
  return hljs.highlight(text, { language, ignoreIllegals: true }).value;
}

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
