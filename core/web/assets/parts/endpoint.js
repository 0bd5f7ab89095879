// What the pages of one endpoint share: its heading, its state, and the actions on it.

import { get, getAll, send } from '../lib/api.js';
import { span } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { addresses, go, here, path } from '../lib/location.js';
import { may } from '../lib/session.js';
import { badge, countdown, notice, pageHeader, tabs } from '../ui/blocks.js';
import { button } from '../ui/buttons.js';
import { ask } from '../ui/dialog.js';
import { field, select } from '../ui/form.js';
import { live } from '../ui/live.js';
import { toast } from '../ui/toast.js';
import { getApplication, trailTo } from './application.js';
import { askToRecover } from './recovery.js';
import { endpointName, stateBadge, troubleOf } from './status.js';

/**
 * @import { Application, Endpoint, EventType, Profile, Visit } from '../lib/types.js'
 * @typedef {(changes: object, done: string) => Promise<Endpoint>} Change  `done` is what to say then
 */

/** Every gateway has it, so a test needs no catalogue. */
const PING = 'svix.ping';

/** @type {(app: string, endpoint: string) => string} */
export const endpointRoute = (app, endpoint) => path`/app/${app}/endpoint/${endpoint}`;

/** @type {(type: EventType) => boolean} */
function hasExample({ schemas }) {
  const newest = Object.values(schemas ?? {}).at(-1);

  return Boolean(newest?.examples?.[0] ?? newest?.example);
}

/**
 * @param {string} app
 * @param {string} route
 */
async function askToTest(app, route) {
  /** @type {EventType[]} */
  const types = await getAll('/event-type', { with_content: 'true' });
  /** @type {[string, string][]} */
  const choices = types.filter(hasExample).map(({ name }) => [name, name]);

  ask({
    title: t('Send a test event'),
    text: t('The example of an event type goes to this endpoint alone, signed like any other.'),
    label: t('Send'),
    fields: field(t('Event type'), select('eventType', [...choices, [PING, t('A simple ping')]])),
    submit: async (values) =>
      go(addresses.message(app, (await send('POST', `${route}/send-example`, values)).id)),
  });
}

/**
 * @param {string} app
 * @param {Endpoint} endpoint
 * @param {Change} change
 */
function actions(app, { id, url, paused, disabled }, change) {
  const route = endpointRoute(app, id);
  const pause = () => change({ paused: true }, t('Endpoint paused'));

  return [
    may('ManageEndpoint') && !paused && !disabled && button(t('Pause'), pause, { icon: 'pause' }),
    may('CreateAttempts') &&
      !disabled && [
        button(t('Recover failures'), () => askToRecover(app, id), { icon: 'retry' }),
        url && button(t('Send a test event'), () => askToTest(app, route), { icon: 'send' }),
      ],
  ];
}

/**
 * @param {Endpoint} endpoint
 * @param {Change} change
 */
function stateNotice(endpoint, change) {
  const { resumesAt, failingSince } = endpoint.lane;
  const trouble = troubleOf(endpoint);

  /** @type {(label: string, changes: object, done: string) => HTMLElement | false} */
  const remedy = (label, changes, done) =>
    may('ManageEndpoint') && button(label, () => change(changes, done), { icon: 'play' });

  if (endpoint.disabled)
    return notice(
      trouble ? 'bad' : 'plain',
      trouble
        ? t('Disabled after failing: {cause}', { cause: trouble.title })
        : t('This endpoint is disabled'),
      t('New events skip it until it is enabled.'),
      remedy(t('Enable'), { disabled: false }, t('Endpoint enabled')),
    );
  if (endpoint.paused)
    return notice(
      'warn',
      t('This endpoint is paused'),
      t('Events are kept for it, and sent when it resumes.'),
      remedy(t('Resume'), { paused: false }, t('Endpoint resumed')),
    );
  return (
    trouble &&
    notice('bad', trouble.title, [
      trouble.advice,
      failingSince && span('', ' ', t('It began failing'), ' ', countdown(failingSince), '.'),
      resumesAt && span('', ' ', t('Sending resumes'), ' ', countdown(resumesAt), '.'),
    ])
  );
}

/**
 * @param {Application} app
 * @param {Endpoint} endpoint
 * @param {Change} change
 */
function header(app, endpoint, change) {
  /** @type {(tab: string) => string} */
  const at = (tab) => addresses.endpoint(app.id, endpoint.id, tab);

  return [
    pageHeader({
      trail: trailTo(app, 'endpoints'),
      title: endpointName(endpoint),
      text: span(
        'title',
        stateBadge(endpoint),
        endpoint.id === 'default' && badge('info', t('Default')),
        endpoint.description,
      ),
      actions: actions(app.id, endpoint, change),
    }),
    stateNotice(endpoint, change),
    tabs(
      [
        [t('Deliveries'), at('deliveries')],
        [t('Signing'), at('signing')],
        [t('Settings'), at('settings')],
      ],
      at(here().route.split('/')[5]),
    ),
  ];
}

/** @param {Visit} visit */
export async function openEndpoint(visit) {
  const route = endpointRoute(visit.app, visit.id);
  /** @type {[Application, Endpoint]} */
  const [app, endpoint] = await Promise.all([getApplication(visit.app), get(route)]);
  const loaded = [endpoint];
  const { node, refresh } = await live(
    visit.signal,
    async () => loaded.pop() ?? get(route),
    (latest) => header(app, latest, change),
  );

  /**
   * It redraws only the heading, so that what has been typed below stays.
   * @type {Change}
   */
  async function change(changes, done) {
    const changed = await send('PATCH', route, changes);

    await refresh();
    toast(done);
    return changed;
  }

  return { app, endpoint, route, change, header: node };
}

/**
 * @param {Application} app
 * @param {Endpoint} endpoint
 * @param {Profile[]} profiles
 */
export function profileOf(app, endpoint, profiles) {
  const name = endpoint.profile ?? app.profile;
  const profile = profiles.find((one) => one.name === name);

  if (!profile) throw new Error(t('The profile {name} is not in the configuration.', { name }));
  return profile;
}
