// Forms. A field has the name that the API gives it, so that a refusal is shown where it belongs.

import { ApiError } from '../lib/api.js';
import { causeOfError, errorSentence } from '../lib/causes.js';
import { div, h, span } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { notice } from './blocks.js';
import { perform } from './buttons.js';

/**
 * @import { Attributes, Content } from '../lib/dom.js'
 * @typedef {{ hint?: string, optional?: boolean }} Help
 * @typedef {Record<string, string>} Values  A checkbox that is not checked has none.
 */

let lastId = 0;

/** @type {(name: string, value?: string | number | null, more?: Attributes) => HTMLInputElement} */
export const input = (name, value, more = {}) =>
  h('input', { name, value, autocomplete: 'off', spellcheck: 'false', ...more });

/** @type {(name: string, value?: string | null, more?: Attributes) => HTMLTextAreaElement} */
export const textArea = (name, value, more = {}) =>
  h('textarea', { name, rows: 4, spellcheck: 'false', class: 'mono', ...more }, value);

/**
 * @param {string} name
 * @param {[value: string, label: string][]} choices
 * @param {string | null} [chosen]
 * @param {Attributes} more
 */
export function select(name, choices, chosen, more = {}) {
  // An option with no value attribute would stand for its label.
  const options = choices.map(([value, label]) => new Option(label, value, value === chosen));
  const control = h('select', { name, ...more }, options);

  if (choices.some(([value]) => value === chosen)) control.value = chosen ?? '';
  return control;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Help} help
 * @param {Content[]} more
 */
export function field(label, control, { hint, optional } = {}, ...more) {
  control.id = `field-${++lastId}`;
  control.setAttribute('aria-describedby', `${control.id}-hint ${control.id}-fault`);
  return div(
    'field',
    div('label', h('label', { for: control.id }, label), optional && span('muted', t('Optional'))),
    control,
    hint && h('p', { class: 'hint', id: `${control.id}-hint` }, hint),
    ...more,
  );
}

/** @type {(name: string, label: string, checked?: boolean, hint?: string) => HTMLElement} */
export const checkbox = (name, label, checked, hint) =>
  h(
    'label',
    { class: 'checkbox' },
    h('input', { type: 'checkbox', name, checked }),
    span('', label, hint && span('hint', hint)),
  );

/** @type {(title: string, open: boolean, ...content: Content[]) => HTMLElement} */
export const disclosure = (title, open, ...content) =>
  h('details', { class: 'disclosure', open }, h('summary', {}, title), div('fields', ...content));

/** @type {(text: string | undefined) => number | null} */
export const numberOrNull = (text) => (text ? Number(text) : null);

/**
 * Names between commas or spaces.
 * @type {(text: string) => string[] | null}
 */
export const namesOrNull = (text) => text.match(/[^\s,]+/g);

/**
 * @param {HTMLFormElement} element
 * @param {unknown} error
 */
function showFault(element, error) {
  const name = error instanceof ApiError ? error.field.replace(/\.\d+$/, '') : '';
  const control = element.elements.namedItem(name);

  if (control instanceof HTMLElement) {
    const attributes = { class: 'fault', role: 'alert', id: `${control.id}-fault` };

    control.ariaInvalid = 'true';
    control.after(h('p', attributes, errorSentence(error)));
    control.closest('details')?.setAttribute('open', '');
    control.focus();
  } else {
    const { title, advice } = causeOfError(error);

    element.lastElementChild?.before(
      h('div', { class: 'fault', role: 'alert' }, notice('bad', title, advice)),
    );
  }
}

/**
 * @typedef {object} Form
 * @property {Content} fields
 * @property {string} label of the button that submits
 * @property {(values: Values) => unknown} submit
 * @property {boolean} [dangerous]
 * @property {Content} [beside] that button
 */

/** @param {Form} form */
export function form({ fields, label, submit, dangerous, beside }) {
  const control = h('button', { class: `button ${dangerous ? 'destructive' : 'primary'}` }, label);
  const element = h('form', {}, div('fields', fields), div('actions', control, beside));

  element.addEventListener('submit', (event) => {
    const values = [...new FormData(element)].map(([name, value]) => [name, String(value).trim()]);

    event.preventDefault();
    for (const fault of element.querySelectorAll('.fault')) fault.remove();
    for (const faulty of element.querySelectorAll('[aria-invalid]')) faulty.ariaInvalid = null;
    perform(
      control,
      () => submit(Object.fromEntries(values)),
      (error) => showFault(element, error),
    );
  });
  return element;
}
