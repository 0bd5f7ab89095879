// Leads from what was typed to the message or the applications that it names.

import { get, unlessMissing } from '../lib/api.js';
import { t } from '../lib/i18n.js';
import { addresses, here, path, withQuery } from '../lib/location.js';
import { caller, isOperator } from '../lib/session.js';
import { empty, pageHeader } from '../ui/blocks.js';

/** @import { Visit } from '../lib/types.js' */

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/**
 * @param {string} text
 * @param {string | undefined} app where an event id may be looked for
 */
async function find(text, app) {
  /** @type {(route: string) => Promise<{ id: string, appId: string } | null>} */
  const messageAt = (route) => get(route, { with_content: 'false' }).catch(unlessMissing);

  if (isOperator() && UUID.test(text)) {
    const message = await messageAt(path`/msg/${text}`);
    if (message) return addresses.message(message.appId, message.id);
  }
  if (app) {
    const message = await messageAt(path`/app/${app}/msg/${text}`);
    if (message) return addresses.message(app, message.id);
  }

  const apps = isOperator() ? (await get('/app', { search: text, limit: 2 })).data : [];
  if (apps.length === 1) return addresses.app(apps[0].id);
  return apps.length > 1 ? withQuery('#/app', { search: text }) : null;
}

/** @param {Visit} visit */
export default async function search({ signal }) {
  const { q = '', app = caller?.app?.id } = here().query;
  const address = q && (await find(q, app));

  signal.throwIfAborted();
  if (address) {
    location.replace(address);
    return null;
  }
  return [
    pageHeader({ title: t('Search') }),
    empty(
      'search',
      t('Nothing found for “{text}”', { text: q }),
      app
        ? t('A message is found by its whole id, or by its event id.')
        : t(
            'A message is found by its whole id. For an event id, search from within its application.',
          ),
    ),
  ];
}
