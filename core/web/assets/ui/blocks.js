// The pieces that pages are made of.

import { div, h, link, span } from '../lib/dom.js';
import { fullTime, moment, relative } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { copyButton } from './buttons.js';
import { icon } from './icons.js';

/**
 * @import { Content } from '../lib/dom.js'
 * @import { IconName } from './icons.js'
 * @typedef {'good' | 'bad' | 'warn' | 'info' | 'plain'} Tone
 * @typedef {[label: string, href: string]} Place
 */

/** @type {(tone: Tone, text: string, name?: IconName) => HTMLElement} */
export const badge = (tone, text, name) => span(`badge ${tone}`, name && icon(name), text);

/** @type {(text: Content) => HTMLElement} */
export const muted = (text) => span('muted', text);

/** @type {(text: Content) => HTMLElement} */
export const code = (text) => h('code', {}, text);

/** @type {(text: string) => HTMLElement} */
export const copyable = (text) => span('copyable', code(text), copyButton(text));

/**
 * Lets a long URL break between its segments, rather than just anywhere.
 * @type {(text: string) => HTMLElement}
 */
export const breakable = (text) =>
  span(
    '',
    text.split(/(?<=\w)(?=[/?])/).map((part, i) => [i > 0 && h('wbr'), part]),
  );

/** @type {(names: string[]) => HTMLElement} */
export const chips = (names) =>
  span(
    'chips',
    names.map((name) => h('code', { class: 'chip' }, name)),
  );

/** @type {(time: string) => HTMLElement} */
export const timestamp = (time) =>
  h('time', { datetime: time, title: fullTime(time) }, moment(time));

/** @type {(time: string) => HTMLElement} */
export const countdown = (time) =>
  h('time', { class: 'countdown', datetime: time, title: fullTime(time) }, relative(time));

setInterval(() => {
  for (const time of document.querySelectorAll('.countdown'))
    time.textContent = relative(time.getAttribute('datetime') ?? '');
}, 1000);

/** @type {(tone: Tone, title: Content, text?: Content, action?: Content) => HTMLElement} */
export const notice = (tone, title, text, action) =>
  div(
    `notice ${tone}`,
    icon(tone === 'bad' || tone === 'warn' ? 'alert' : 'info'),
    div('notice-text', h('strong', {}, title), text && h('p', {}, text)),
    action,
  );

/** @type {(name: IconName, title: string, text?: string, action?: Content) => HTMLElement} */
export const empty = (name, title, text, action) =>
  div('empty', div('empty-icon', icon(name)), h('h3', {}, title), text && h('p', {}, text), action);

/**
 * @param {{ title: Content, text?: Content, actions?: Content }} heading
 * @param {Content[]} content
 */
export function section({ title, text, actions }, ...content) {
  return h(
    'section',
    { class: 'section' },
    h(
      'header',
      {},
      div('titles', h('h2', {}, title), text && h('p', {}, text)),
      actions && div('actions', actions),
    ),
    ...content,
  );
}

/**
 * Names and values. Those with no value are left out.
 * @type {(pairs: [string, Content][], layout?: 'rows' | 'strip' | 'grid') => HTMLElement}
 */
export const facts = (pairs, layout = 'rows') =>
  h(
    'dl',
    { class: `facts ${layout}` },
    pairs.map(([name, value]) => value && h('div', {}, h('dt', {}, name), h('dd', {}, value))),
  );

/**
 * @param {object} heading
 * @param {string} heading.title
 * @param {Place[]} [heading.trail] the places above this one
 * @param {Content} [heading.status]
 * @param {Content} [heading.text]
 * @param {Content} [heading.actions]
 */
export function pageHeader({ title, trail = [], status, text, actions }) {
  return h(
    'header',
    { class: 'page-header' },
    trail.length > 0 &&
      h(
        'nav',
        { class: 'trail', 'aria-label': t('Breadcrumb') },
        trail.map(([label, href]) => [link(href, label), icon('chevron')]),
      ),
    div(
      'titles',
      div('title', h('h1', { tabindex: -1 }, breakable(title)), status),
      text && h('p', {}, text),
    ),
    actions && div('actions', actions),
  );
}

/** @type {(places: Place[], current: string) => HTMLElement} */
export const tabs = (places, current) =>
  h(
    'nav',
    { class: 'tabs', 'aria-label': t('Sections') },
    places.map(([label, href]) =>
      h('a', { href, 'aria-current': href === current && 'page' }, label),
    ),
  );
