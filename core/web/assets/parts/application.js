// What the pages of one application share. In the portal, the shell has its name and its tabs.

import { get, send } from '../lib/api.js';
import { t } from '../lib/i18n.js';
import { addresses, here, path } from '../lib/location.js';
import { caller, isOperator } from '../lib/session.js';
import { badge, copyable, pageHeader, tabs } from '../ui/blocks.js';
import { button, linkButton } from '../ui/buttons.js';
import { ask, dialog } from '../ui/dialog.js';
import { checkbox, field, select } from '../ui/form.js';
import { viewer } from '../ui/viewer.js';

/**
 * @import { Application } from '../lib/types.js'
 * @import { Place } from '../ui/blocks.js'
 */

/** @type {(name: string) => Promise<Application>} */
export const getApplication = (name) => get(path`/app/${name}`);

/** @param {string} url */
function showPortalLink(url) {
  dialog(t('Portal link'), t('Whoever has this link is signed in. It is shown only once.'), () => [
    viewer(t('Link'), url),
    Object.assign(linkButton(t('Open the portal'), url, { icon: 'share', kind: 'primary' }), {
      target: '_blank',
      rel: 'noopener',
    }),
  ]);
}

/** @param {Application} app */
function sharePortal(app) {
  /** @type {[string, string][]} */
  const lives = [
    ['3600', t('1 hour')],
    ['86400', t('24 hours')],
    ['604800', t('7 days')],
  ];

  ask({
    title: t('Share the portal'),
    text: t('The link opens the endpoints and deliveries of this application, and nothing else.'),
    label: t('Create link'),
    fields: [
      field(t('Valid for'), select('expiry', lives, '86400')),
      checkbox('readOnly', t('Read only'), false, t('No changes, no resending and no secrets.')),
    ],
    submit: async ({ expiry, readOnly }) => {
      const body = { expiry: Number(expiry), readOnly: Boolean(readOnly) };

      showPortalLink((await send('POST', path`/auth/app-portal-access/${app.id}`, body)).url);
    },
  });
}

/** @type {Record<string, string>} */
const TABS = {
  endpoints: t('Endpoints'),
  deliveries: t('Deliveries'),
  messages: t('Messages'),
  settings: t('Settings'),
};

/** @param {Application} app */
export function applicationHeader(app) {
  const tab = here().route.split('/')[3];

  if (caller?.app) return pageHeader({ title: TABS[tab] });
  return [
    pageHeader({
      trail: [[t('Applications'), '#/app']],
      title: app.name,
      status: badge('plain', app.profile, 'sliders'),
      text: copyable(app.id),
      actions: button(t('Share the portal'), () => sharePortal(app), { icon: 'share' }),
    }),
    tabs(
      Object.entries(TABS).map(([name, label]) => [label, addresses.app(app.id, name)]),
      addresses.app(app.id, tab),
    ),
  ];
}

/** @type {(app: Application, tab: string) => Place[]} */
export const trailTo = (app, tab) => {
  /** @type {Place[]} */
  const trail = [
    [t('Applications'), '#/app'],
    [app.name, addresses.app(app.id)],
    [TABS[tab], addresses.app(app.id, tab)],
  ];
  return isOperator() ? trail : trail.slice(-1);
};
