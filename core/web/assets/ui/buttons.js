import { errorSentence } from '../lib/causes.js';
import { h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { icon } from './icons.js';
import { toast } from './toast.js';

/**
 * @import { IconName } from './icons.js'
 * @typedef {{ icon?: IconName, kind?: 'primary' | 'danger' | 'quiet' }} Look
 */

/**
 * Does an action, during which a control ignores further clicks. Unlike `disabled`, this leaves it
 * the focus.
 * @param {Element} control
 * @param {() => unknown} action
 * @param {(error: unknown) => void} report
 */
export async function perform(control, action, report) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = 'true';
  try {
    await action();
  } catch (error) {
    report(error);
  } finally {
    control.ariaDisabled = null;
  }
}

/** @type {(error: unknown) => void} */
const complain = (error) => toast(errorSentence(error), 'bad');

/** @type {(label: string, action: () => unknown, look?: Look) => HTMLButtonElement} */
export const button = (label, action, look = {}) =>
  h(
    'button',
    {
      type: 'button',
      class: `button ${look.kind ?? ''}`,
      click: ({ currentTarget }) => perform(currentTarget, action, complain),
    },
    look.icon && icon(look.icon),
    label,
  );

/** @type {(label: string, href: string, look?: Look) => HTMLAnchorElement} */
export const linkButton = (label, href, look = {}) =>
  h('a', { href, class: `button ${look.kind ?? ''}` }, look.icon && icon(look.icon), label);

/** @type {(label: string, name: IconName, action: () => unknown) => HTMLButtonElement} */
export const iconButton = (label, name, action) =>
  h(
    'button',
    { type: 'button', class: 'icon-button', title: label, 'aria-label': label, click: action },
    icon(name),
  );

/** @param {string} text */
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);

  // A page that came over plain HTTP has only the old way.
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };

  document.addEventListener('copy', supply);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', supply);
  if (!copied) throw new Error(t('The browser did not allow copying.'));
}

/** @type {(text: string) => HTMLButtonElement} */
export const copyButton = (text) =>
  iconButton(t('Copy'), 'copy', () => copy(text).then(() => toast(t('Copied')), complain));

/**
 * Buttons of which one is pressed.
 * @param {string} label
 * @param {[value: string, label: string][]} choices
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function segments(label, choices, chosen, choose) {
  /** @type {HTMLButtonElement[]} */
  const buttons = choices.map(([value, text], place) => {
    const click = () => {
      for (const [i, other] of buttons.entries()) other.ariaPressed = String(i === place);
      choose(value);
    };
    return h('button', { type: 'button', 'aria-pressed': String(value === chosen), click }, text);
  });
  return h('div', { class: 'segments', role: 'group', 'aria-label': label }, buttons);
}
