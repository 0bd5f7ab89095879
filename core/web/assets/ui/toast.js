// A short word on what an action did. A screen reader speaks it.

import { div, h } from '../lib/dom.js';
import { icon } from './icons.js';

const SHOWN_FOR = { good: 4000, bad: 10000 }; // ms

export const toasts = h('div', { class: 'toasts', role: 'status' });

/**
 * @param {string} text
 * @param {'good' | 'bad'} tone
 */
export function toast(text, tone = 'good') {
  const shown = div(`toast ${tone}`, icon(tone === 'good' ? 'check' : 'alert'), text);

  toasts.replaceChildren(shown);
  setTimeout(() => shown.remove(), SHOWN_FOR[tone]);
}
