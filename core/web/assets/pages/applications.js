import { get, send } from '../lib/api.js';
import { div, span } from '../lib/dom.js';
import { day, MINUTE } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { addresses, go, here } from '../lib/location.js';
import { applicationBody, applicationFields } from '../parts/application-form.js';
import { applier, unlessFiltered } from '../parts/filters.js';
import { badge, code, empty, muted, pageHeader } from '../ui/blocks.js';
import { button } from '../ui/buttons.js';
import { ask } from '../ui/dialog.js';
import { input } from '../ui/form.js';
import { icon } from '../ui/icons.js';
import { list } from '../ui/list.js';

/**
 * @import { Application, Visit } from '../lib/types.js'
 * @import { Column } from '../ui/table.js'
 */

/** @type {Column<Application>[]} */
const COLUMNS = [
  {
    title: t('Name'),
    kind: 'main',
    cell: ({ name, uid, id }) => [name, span('below', code(uid ?? id))],
  },
  { title: t('Profile'), kind: 'aside', cell: ({ profile }) => badge('plain', profile) },
  {
    title: t('Default URL'),
    kind: 'wide',
    cell: ({ webhookUrl }) => webhookUrl && muted(webhookUrl),
  },
  { title: t('Created'), kind: 'end extra', cell: ({ createdAt }) => muted(day(createdAt)) },
];

async function create() {
  ask({
    title: t('New application'),
    text: t('An application is one of your customers, with its own endpoints and history.'),
    label: t('Create'),
    fields: applicationFields((await get('/profile')).data),
    submit: async (values) =>
      go(addresses.app((await send('POST', '/app', applicationBody(values))).id)),
  });
}

/** @param {Visit} visit */
export default async function applications({ signal }) {
  const found = await list(signal, {
    route: '/app',
    query: () => ({ search: here().query.search, order: 'descending' }),
    columns: COLUMNS,
    addressOf: ({ id }) => addresses.app(id),
    interval: MINUTE,
    whenEmpty: () =>
      unlessFiltered(
        empty(
          'apps',
          t('No applications yet'),
          t('An application is one of your customers, with its own endpoints and history.'),
        ),
      ),
  });
  const search = input('search', here().query.search, {
    type: 'search',
    placeholder: t('Search by name or id'),
    'aria-label': t('Search by name or id'),
    input: ({ target }) => applier(found)({ search: target.value.trim() }),
  });

  return [
    pageHeader({
      title: t('Applications'),
      actions: button(t('New application'), create, { icon: 'plus', kind: 'primary' }),
    }),
    div('search outlined', icon('search'), search),
    found.node,
  ];
}
