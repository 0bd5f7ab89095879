// What surrounds every page: the places, the search box and the preferences.

import { div, h, span } from './lib/dom.js';
import { chooseLanguage, LANGUAGES, language, t } from './lib/i18n.js';
import { addresses, go, here, withQuery } from './lib/location.js';
import { caller, signOut } from './lib/session.js';
import { button, iconButton } from './ui/buttons.js';
import { input, select } from './ui/form.js';
import { icon } from './ui/icons.js';

/**
 * @import { IconName } from './ui/icons.js'
 * @typedef {[label: string, icon: IconName, href: string, within: RegExp]} Place
 */

/** @returns {Place[]} */
function places() {
  /** @type {Place} */
  const eventTypes = [t('Event types'), 'tag', '#/event-type', /^#\/event-type/];
  const app = caller?.app?.id;

  if (app)
    return [
      [t('Endpoints'), 'globe', addresses.app(app), /^#\/app\/.+?\/(new-)?endpoint/],
      [t('Deliveries'), 'send', addresses.app(app, 'deliveries'), /^#\/app\/[^/]+\/(deliv|msg)/],
      [t('Messages'), 'mail', addresses.app(app, 'messages'), /^#\/app\/[^/]+\/messages/],
      eventTypes,
    ];
  return [
    [t('Overview'), 'chart', '#/', /^#\/$/],
    [t('Applications'), 'apps', '#/app', /^#\/app/],
    eventTypes,
    [t('Rejected events'), 'inbox', '#/rejected', /^#\/rejected/],
    [t('Profiles'), 'sliders', '#/profiles', /^#\/profiles/],
    [t('Plugins'), 'plug', '#/plugins', /^#\/plugins/],
  ];
}

/** @param {boolean} open on a phone, where the places are behind a button */
function showMenu(open) {
  document.querySelector('.menu-button')?.setAttribute('aria-expanded', String(open));
}

export function markPlace() {
  const all = places();

  for (const [i, anchor] of document.querySelectorAll('.places a').entries())
    anchor.ariaCurrent = all[i][3].test(here().route) ? 'page' : null;
  showMenu(false);
}

/** @param {string} theme "light", "dark", or "" for the system's */
function useTheme(theme) {
  localStorage.setItem('theme', theme);
  document.documentElement.style.colorScheme = theme;
}

function preferences() {
  /** @type {[string, string][]} */
  const themes = [
    ['', t('System')],
    ['light', t('Light')],
    ['dark', t('Dark')],
  ];

  return div(
    'preferences',
    select('language', Object.entries(LANGUAGES), language, {
      'aria-label': t('Language'),
      change: ({ target }) => chooseLanguage(target.value),
    }),
    select('theme', themes, localStorage.getItem('theme'), {
      'aria-label': t('Theme'),
      change: ({ target }) => useTheme(target.value),
    }),
  );
}

function searchBox() {
  const label = caller?.app ? t('Find a message by id') : t('Find a message or an application');
  const box = input('q', '', { type: 'search', placeholder: label, 'aria-label': label });

  /** @param {Event} event */
  function submit(event) {
    const app = /^#\/app\/([^/]+)/.exec(here().route)?.[1] ?? here().query.app;

    event.preventDefault();
    if (box.value.trim()) go(withQuery('#/search', { q: box.value.trim(), app }));
    box.value = '';
  }

  return h('form', { class: 'search', role: 'search', submit }, icon('search'), box);
}

export const logo = () => h('img', { src: new URL('logo.svg', import.meta.url).href, alt: '' });

/** A portal is the sender's own page for its customer, and so does not name the gateway. */
function brand() {
  const name = caller?.app?.name;

  return name
    ? div(
        'brand',
        span('initial', [...name][0]),
        div('', span('name', name), span('muted', 'Webhooks')),
      )
    : div('brand', logo(), span('name', 'hookgate'), span('muted', caller?.version));
}

const leave = () => signOut().finally(() => go('#/'));

/** @param {HTMLElement} main */
export function shell(main) {
  const menu = iconButton(t('Menu'), 'menu', () => showMenu(menu.ariaExpanded !== 'true'));
  const skip = button(t('Skip to content'), () => main.focus());

  menu.classList.add('menu-button');
  skip.classList.add('skip');
  return div(
    'shell',
    skip,
    h(
      'aside',
      {},
      div('masthead', brand(), menu),
      h(
        'nav',
        { class: 'places', 'aria-label': t('Menu') },
        places().map(([label, name, href]) => h('a', { href }, icon(name), label)),
      ),
      h('footer', {}, preferences(), button(t('Sign out'), leave, { icon: 'exit', kind: 'quiet' })),
    ),
    div('content', searchBox(), main),
  );
}

/** @type {(main: HTMLElement) => HTMLElement} */
export const bareShell = (main) => div('bare', main, preferences());

useTheme(localStorage.getItem('theme') ?? '');

addEventListener('keydown', (event) => {
  /** @type {HTMLElement | null} */
  const box = document.querySelector('[role=search] input');

  if (event.key !== '/' || document.activeElement?.matches('input, textarea, select')) return;
  event.preventDefault();
  box?.focus();
});
