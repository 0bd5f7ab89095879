// Modal dialogs. The browser keeps the focus inside one, closes it on Escape, and gives it back.

import { h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { button, iconButton } from './buttons.js';
import { form } from './form.js';

/**
 * @import { Content } from '../lib/dom.js'
 * @import { Form } from './form.js'
 */

/**
 * @param {string} title
 * @param {string} text
 * @param {(close: () => void) => Content} content
 */
export function dialog(title, text, content) {
  /** @type {HTMLDialogElement} */
  const element = h('dialog', { 'aria-label': title, close: () => element.remove() });
  const close = () => element.close();

  element.append(
    h('h2', {}, title),
    h('p', { class: 'muted' }, text),
    h('div', {}, content(close)),
    iconButton(t('Close'), 'close', close),
  );
  document.body.append(element);
  element.showModal();
}

/**
 * It closes once the form has been accepted.
 * @param {{ title: string, text: string } & Form} asking
 */
export function ask({ title, text, submit, ...rest }) {
  dialog(title, text, (close) => {
    const cancel = button(t('Cancel'), close);

    cancel.autofocus = !rest.fields;
    return form({
      ...rest,
      beside: cancel,
      submit: async (values) => {
        await submit(values);
        close();
      },
    });
  });
}

/** @type {(title: string, text: string, label: string, submit: () => unknown) => void} */
export const confirmDanger = (title, text, label, submit) =>
  ask({ title, text, label, submit, fields: null, dangerous: true });

export function closeDialogs() {
  for (const open of document.querySelectorAll('dialog')) open.close();
}
