// The live list of deliveries, of an application or of one of its endpoints.

import { get } from '../lib/api.js';
import { span } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { addresses, here, path } from '../lib/location.js';
import { code, countdown, empty, muted, timestamp } from '../ui/blocks.js';
import { segments } from '../ui/buttons.js';
import { list } from '../ui/list.js';
import {
  applier,
  choiceFilter,
  filterBar,
  historyQuery,
  timeFilter,
  typeFilter,
  unlessFiltered,
} from './filters.js';
import { endpointName, STATUSES, statusBadge, testBadge } from './status.js';

/**
 * @import { Delivery, Endpoint, Message } from '../lib/types.js'
 * @import { Column } from '../ui/table.js'
 */

/** The first page is enough for suggestions. */
export const suggestTypes = async () => (await get('/event-type', { limit: 250 })).data;

/** @type {(message: Message) => HTMLElement} */
export const eventCell = (message) =>
  span('event', span('', message.eventType), testBadge(message));

/** @type {(ofOne: boolean) => (Column<Delivery> | false)[]} */
const columnsFor = (ofOne) => [
  { title: t('Status'), kind: 'aside', cell: ({ statusText }) => statusBadge(statusText) },
  { title: t('Event'), kind: 'main', cell: ({ msg }) => eventCell(msg) },
  ofOne
    ? { title: t('Message'), kind: 'wide', cell: ({ msg }) => muted(code(msg.eventId ?? msg.id)) }
    : {
        title: t('Endpoint'),
        kind: 'wide',
        cell: ({ endpointId, url }) => muted(endpointName({ id: endpointId, url })),
      },
  {
    title: t('Next attempt'),
    kind: 'extra',
    cell: ({ nextAttempt }) =>
      nextAttempt && Date.parse(nextAttempt) > Date.now() && muted(countdown(nextAttempt)),
  },
  { title: t('Created'), kind: 'end', cell: ({ msg }) => muted(timestamp(msg.timestamp)) },
];

/**
 * @param {AbortSignal} signal
 * @param {string} app
 * @param {string} [endpoint]
 */
export async function deliveryList(signal, app, endpoint) {
  const [deliveries, types, endpoints] = await Promise.all([
    list(signal, {
      route: path`/app/${app}/delivery`,
      query: () => ({
        ...historyQuery(),
        status: Object.entries(STATUSES).find(([name]) => name === here().query.status)?.[1].code,
        endpoint_id: endpoint ?? here().query.endpoint,
      }),
      columns: columnsFor(Boolean(endpoint)),
      addressOf: ({ msg }) => addresses.message(app, msg.id),
      whenEmpty: () =>
        unlessFiltered(
          empty('send', t('No deliveries yet'), t('They appear here as events are sent.')),
        ),
    }),
    suggestTypes(),
    endpoint ? null : get(path`/app/${app}/endpoint`, { limit: 250 }),
  ]);
  const apply = applier(deliveries);

  /** @type {[string, string][]} */
  const statuses = Object.entries(STATUSES).map(([name, { label }]) => [name, label]);
  /** @type {(endpoint: Endpoint) => [string, string]} */
  const choiceOf = (one) => [one.id, endpointName(one)];

  return [
    filterBar(
      segments(t('Status'), [['', t('All')], ...statuses], here().query.status ?? '', (status) =>
        apply({ status }),
      ),
      typeFilter(types, apply),
      endpoints &&
        choiceFilter(
          'endpoint',
          t('Endpoint'),
          [['', t('All endpoints')], ...endpoints.data.map(choiceOf)],
          apply,
        ),
      timeFilter(apply),
    ),
    deliveries.node,
  ];
}
