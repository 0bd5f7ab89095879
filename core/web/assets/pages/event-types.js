import { exchange } from '../lib/api.js';
import { span } from '../lib/dom.js';
import { MINUTE } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { go, path } from '../lib/location.js';
import { isOperator } from '../lib/session.js';
import {
  eventTypeBadge,
  eventTypeBody,
  eventTypeFields,
  withExample,
} from '../parts/event-type-form.js';
import { empty, muted, pageHeader } from '../ui/blocks.js';
import { button } from '../ui/buttons.js';
import { ask } from '../ui/dialog.js';
import { list } from '../ui/list.js';

/**
 * @import { EventType, Visit } from '../lib/types.js'
 * @import { Column } from '../ui/table.js'
 */

/** @type {Column<EventType>[]} */
const COLUMNS = [
  { title: t('Name'), kind: 'main', cell: (type) => [span('', type.name), eventTypeBadge(type)] },
  { title: t('Description'), kind: 'wide', cell: ({ description }) => muted(description) },
];

/** @type {(name: string) => string} */
const addressOf = (name) => path`#/event-type/${name}`;

function create() {
  ask({
    title: t('New event type'),
    text: t('Customers see it in the portal, and can subscribe to it and test with it.'),
    label: t('Create'),
    fields: eventTypeFields(),
    submit: async ({ name, description, schemas }) => {
      await exchange(
        'POST',
        '/event-type',
        eventTypeBody({ name, description }, withExample('null', schemas)),
      );
      go(addressOf(name));
    },
  });
}

/** @param {Visit} visit */
export default async function eventTypes({ signal }) {
  const types = await list(signal, {
    route: '/event-type',
    query: () => ({ include_archived: String(isOperator()) }),
    columns: COLUMNS,
    addressOf: ({ name }) => addressOf(name),
    interval: MINUTE,
    whenEmpty: () =>
      empty(
        'tag',
        t('No event types yet'),
        t('Events are delivered whether or not their type is listed here.'),
      ),
  });

  return [
    pageHeader({
      title: t('Event types'),
      text: t('What an endpoint can subscribe to.'),
      actions:
        isOperator() && button(t('New event type'), create, { icon: 'plus', kind: 'primary' }),
    }),
    types.node,
  ];
}
