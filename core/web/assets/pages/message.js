// One message: where it went, each attempt, and its payload.

import { get, getAll, send } from '../lib/api.js';
import { div, h, link } from '../lib/dom.js';
import { day } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { addresses, path } from '../lib/location.js';
import { may } from '../lib/session.js';
import { getApplication, trailTo } from '../parts/application.js';
import { attemptList } from '../parts/attempts.js';
import { endpointName, statusBadge, testBadge } from '../parts/status.js';
import {
  breakable,
  chips,
  copyable,
  countdown,
  empty,
  facts,
  muted,
  notice,
  pageHeader,
  section,
  timestamp,
} from '../ui/blocks.js';
import { button } from '../ui/buttons.js';
import { ask } from '../ui/dialog.js';
import { live } from '../ui/live.js';
import { toast } from '../ui/toast.js';
import { viewer } from '../ui/viewer.js';

/**
 * @import { Attempt, Destination, Message, Page, Visit } from '../lib/types.js'
 * @typedef {{ text: string | null, expiresAt: string | null }} Payload
 */

/** @type {(a: Destination, b: Destination) => number} */
const troubleFirst = (a, b) =>
  Number(a.statusText === 'success') - Number(b.statusText === 'success');

/** @param {Destination} destination */
function outlook({ statusText, nextAttempt, paused, disabled }) {
  if (disabled && !nextAttempt) return t('Nothing can be resent until the endpoint is enabled.');
  if (statusText === 'fail') return t('No more attempts will be made.');
  if (statusText === 'canceled') return t('It was canceled before it could be delivered.');
  if (!nextAttempt) return null;
  if (paused || disabled) return t('It waits until the endpoint is active again.');
  return [t('Next attempt'), ' ', countdown(nextAttempt), ' · ', timestamp(nextAttempt)];
}

/**
 * @param {string} route of the message
 * @param {Destination} destination
 */
function resendButton(route, { id, statusText, paused }) {
  async function resend() {
    await send('POST', route + path`/endpoint/${id}/resend`);
    toast(paused ? t('It will be sent when the endpoint resumes') : t('Sending it again'));
  }

  const confirm = () =>
    ask({
      title: t('Resend a delivered message?'),
      text: t('The receiver has already accepted it, and will get it again with the same id.'),
      label: t('Resend'),
      fields: null,
      submit: resend,
    });

  return button(t('Resend'), statusText === 'success' ? confirm : resend, { icon: 'retry' });
}

/**
 * @param {Visit} visit
 * @param {string} route
 * @param {Promise<Payload>} payload
 */
function destinations({ app, id, signal }, route, payload) {
  /** @type {Map<string, boolean>} */
  const opened = new Map();

  /** @type {() => Promise<[Destination[], Page<Attempt>, boolean]>} */
  const load = () =>
    Promise.all([
      getAll(`${route}/endpoint`, { expanded_statuses: 'true' }),
      get(path`/app/${app}/attempt/msg/${id}`, { limit: 250 }),
      payload.then(({ text }) => text !== null && may('CreateAttempts')),
    ]);

  /** @type {(destination: Destination, attempts: Attempt[], canResend: boolean) => HTMLElement} */
  function card(destination, attempts, canResend) {
    const exists = destination.url || destination.id === 'default';
    const name = breakable(endpointName(destination));
    const own = attempts.filter(({ endpointId }) => endpointId === destination.id);

    return h(
      'article',
      { class: 'card destination' },
      h(
        'header',
        {},
        statusBadge(destination.statusText),
        div(
          'titles',
          h('h3', {}, exists ? link(addresses.endpoint(app, destination.id), name) : name),
          muted(outlook(destination)),
        ),
        canResend && destination.url && !destination.disabled && resendButton(route, destination),
      ),
      attemptList(own, opened),
    );
  }

  return live(signal, load, ([all, attempts, canResend]) => [
    all.toSorted(troubleFirst).map((destination) => card(destination, attempts.data, canResend)),
    all.length === 0 &&
      empty(
        'send',
        t('It went nowhere'),
        t('No active endpoint was subscribed to this event when it was published.'),
      ),
    !attempts.done && muted(t('Only the latest 250 attempts are shown.')),
  ]);
}

/** @type {(message: Message, payload: Payload) => HTMLElement} */
const details = (message, { expiresAt }) =>
  facts([
    [t('Event id'), message.eventId && copyable(message.eventId)],
    [t('Created'), timestamp(message.timestamp)],
    [t('Not before'), message.deliverAt && timestamp(message.deliverAt)],
    [t('Subject'), message.subject],
    [t('Its own URL'), message.webhookUrl],
    [t('Channels'), message.channels?.length ? chips(message.channels) : null],
    [t('Tags'), message.tags?.length ? chips(message.tags) : null],
    [t('Payload kept until'), expiresAt && day(expiresAt)],
  ]);

/** @param {Visit} visit */
export default async function message(visit) {
  const route = path`/app/${visit.app}/msg/${visit.id}`;
  /** @type {Promise<Payload>} */
  const reading = get(`${route}/content`);
  const [app, found, payload, deliveries] = await Promise.all([
    getApplication(visit.app),
    get(route, { with_content: 'false' }),
    reading,
    destinations(visit, route, reading),
  ]);

  return [
    pageHeader({
      trail: trailTo(app, 'deliveries'),
      title: found.eventType,
      status: testBadge(found),
      text: copyable(found.id),
    }),
    div(
      'columns',
      section({ title: t('Deliveries') }, deliveries.node),
      section(
        { title: t('Message') },
        payload.text === null
          ? notice(
              'plain',
              t('The payload has expired'),
              t('It is no longer kept, so this message cannot be resent. Its history stays.'),
            )
          : viewer(t('Payload'), payload.text, `${found.id}.json`),
        details(found, payload),
      ),
    ),
  ];
}
