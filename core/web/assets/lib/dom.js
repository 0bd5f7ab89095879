// Building elements. A string is always text, and never markup.

/**
 * @typedef {Node | string | number | false | null | undefined} Leaf
 * @typedef {Leaf | readonly (Leaf | readonly (Leaf | readonly Leaf[])[])[]} Content
 * @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Attribute
 * @typedef {Record<string, Attribute>} Attributes  A function listens to the event of its name.
 */

/** @type {(content: Content[]) => (Node | string)[]} */
const flatten = (content) =>
  content
    .flat(4)
    .filter((leaf) => leaf || leaf === 0)
    .map((leaf) => (leaf instanceof Node ? leaf : String(leaf)));

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
function fill(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value || value === 0) element.setAttribute(name, value === true ? '' : String(value));
  }
  for (const child of flatten(content)) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  return fill(document.createElement(tag), attributes, content);
}

/** @type {(tag: string, attributes: Attributes, ...content: Content[]) => SVGElement} */
export const svg = (tag, attributes, ...content) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, content);

/** @type {(classes: string, ...content: Content[]) => HTMLDivElement} */
export const div = (classes, ...content) => h('div', { class: classes }, ...content);

/** @type {(classes: string, ...content: Content[]) => HTMLSpanElement} */
export const span = (classes, ...content) => h('span', { class: classes }, ...content);

/** @type {(href: string, ...content: Content[]) => HTMLAnchorElement} */
export const link = (href, ...content) => h('a', { href }, ...content);

/**
 * The policy forbids a style attribute, but not this.
 * @type {<E extends HTMLElement>(element: E, style: Partial<CSSStyleDeclaration>) => E}
 */
export const styled = (element, style) => {
  Object.assign(element.style, style);
  return element;
};

/** @type {(element: Element) => string} */
const identity = (element) =>
  element.id ||
  ['href', 'name', 'aria-label'].map((name) => element.getAttribute(name)).find(Boolean) ||
  element.textContent;

/**
 * Replaces an element's content, and gives the focus to the like of what had it.
 * @param {Element} parent
 * @param {Content[]} content
 */
export function swap(parent, ...content) {
  const focused = document.activeElement;
  const likes = () =>
    focused
      ? [...parent.querySelectorAll(focused.tagName)].filter(
          (element) => identity(element) === identity(focused),
        )
      : [];
  const place = focused && parent.contains(focused) ? likes().indexOf(focused) : -1;

  parent.replaceChildren(...flatten(content));

  const heir = place < 0 ? null : likes()[place];
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}
