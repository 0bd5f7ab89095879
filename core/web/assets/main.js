// Finds the page for the address, loads it, and puts it in the shell.

import { ApiError } from './lib/api.js';
import { causeOfError } from './lib/causes.js';
import { div, h, swap } from './lib/dom.js';
import { language, t } from './lib/i18n.js';
import { addresses, here, redraw } from './lib/location.js';
import { caller, forget, resume, takeKey } from './lib/session.js';
import { findRoute } from './routes.js';
import { bareShell, markPlace, shell } from './shell.js';
import { signInPage } from './sign-in.js';
import { empty } from './ui/blocks.js';
import { button, linkButton } from './ui/buttons.js';
import { closeDialogs } from './ui/dialog.js';
import { toasts } from './ui/toast.js';

/** @import { Content } from './lib/dom.js' */

/** A page that comes sooner than this replaces the last one with no flash between. */
const PATIENCE = 250; // ms

const main = h('main', { tabindex: -1 });

/** @type {object | null | undefined} whom the shell was made for */
let shellOwner;
let visit = new AbortController();
let shownRoute = '';
let wasTurnedAway = false;

function fitShell() {
  if (shellOwner !== caller) swap(document.body, caller ? shell(main) : bareShell(main), toasts);
  shellOwner = caller;
  markPlace();
}

function skeleton() {
  const bones = Array.from({ length: 7 }, () => div('bone'));

  return h('div', { class: 'skeleton', role: 'progressbar', 'aria-label': t('Loading') }, bones);
}

/** @param {unknown} error */
function errorPage(error) {
  const { title, advice } = causeOfError(error);
  const isFinal = error instanceof ApiError && error.status >= 400 && error.status < 500;
  const action = isFinal
    ? linkButton(t('Back to the start'), '#/')
    : button(t('Try again'), () => location.reload(), { icon: 'retry' });

  return [h('h1', { class: 'unseen', tabindex: -1 }, title), empty('alert', title, advice, action)];
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Content>}
 */
async function load(signal) {
  if (!caller && !wasTurnedAway) await resume();
  fitShell();
  if (!caller) return signInPage(wasTurnedAway);
  wasTurnedAway = false;
  if (caller.app && here().route === '#/')
    history.replaceState(null, '', addresses.app(caller.app.id));

  const { route, names } = findRoute(here().route);
  const page = await route.page();

  markPlace();
  return page.default({ ...names, signal });
}

/**
 * @param {unknown} error
 * @returns {Content}
 */
function recover(error) {
  if (error instanceof ApiError && error.status === 401) {
    forget();
    wasTurnedAway = true;
    fitShell();
    return signInPage(true);
  }
  fitShell();
  return errorPage(error);
}

async function show() {
  visit.abort();
  visit = new AbortController();

  const { signal } = visit;
  const isNewPlace = here().route !== shownRoute;
  const timer = setTimeout(() => {
    if (signal.aborted || !isNewPlace) return;
    fitShell();
    swap(main, skeleton());
  }, PATIENCE);

  main.ariaBusy = 'true';
  const content = await load(signal).catch((error) => !signal.aborted && recover(error));
  clearTimeout(timer);
  if (signal.aborted) return;

  swap(main, div('page stack', content));
  main.ariaBusy = 'false';
  document.title = `${main.querySelector('h1')?.textContent} · ${caller?.app?.name ?? 'hookgate'}`;

  /** @type {HTMLElement | null} */
  const first =
    main.querySelector('[data-first]') ?? (shownRoute ? main.querySelector('h1') : null);
  if (isNewPlace || !main.contains(document.activeElement)) first?.focus({ preventScroll: true });
  shownRoute = here().route;
}

function arrive() {
  if (location.hash.startsWith('#key=')) wasTurnedAway = false;
  takeKey();
  closeDialogs();
  scrollTo(0, 0);
  show();
}

addEventListener('hashchange', arrive);
addEventListener('redraw', show);
addEventListener('unauthorized', () => {
  if (!caller) return;
  forget();
  wasTurnedAway = true;
  closeDialogs();
  redraw();
});

document.documentElement.lang = language;
arrive();
