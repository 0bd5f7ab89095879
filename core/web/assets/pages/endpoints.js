// An application's endpoints, with its default URL before the rest.

import { get, send } from '../lib/api.js';
import { div, link, span } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { addresses, path, redraw } from '../lib/location.js';
import { may } from '../lib/session.js';
import { applicationHeader, getApplication } from '../parts/application.js';
import { endpointRoute, profileOf } from '../parts/endpoint.js';
import { secretBox } from '../parts/secrets.js';
import { endpointName, stateBadge, subscriptions, troubleOf } from '../parts/status.js';
import { badge, breakable, empty, facts, muted, section } from '../ui/blocks.js';
import { button, linkButton } from '../ui/buttons.js';
import { ask } from '../ui/dialog.js';
import { field, input } from '../ui/form.js';
import { list } from '../ui/list.js';

/**
 * @import { Application, Endpoint, Profile, Visit } from '../lib/types.js'
 * @import { Column } from '../ui/table.js'
 */

/** @param {Endpoint} endpoint */
function nameCell(endpoint) {
  const trouble = troubleOf(endpoint);

  return [
    breakable(endpointName(endpoint)),
    endpoint.id === 'default' && badge('info', t('Default')),
    trouble
      ? span('below bad', trouble.title)
      : endpoint.description && span('below', endpoint.description),
  ];
}

/** @type {Column<Endpoint>[]} */
const COLUMNS = [
  { title: t('Status'), kind: 'aside', cell: stateBadge },
  { title: t('URL'), kind: 'main wide', cell: nameCell },
  { title: t('Event types'), kind: 'end', cell: (endpoint) => subscriptions(endpoint, 2) },
];

/**
 * @param {Application} app
 * @param {Endpoint} endpoint
 * @param {Profile[]} profiles
 */
function defaultUrl(app, endpoint, profiles) {
  const route = endpointRoute(app.id, 'default');
  const text = t(
    'Gets the events of the whole account, except those that come with a URL of their own.',
  );
  const edit = () =>
    ask({
      title: t('Default URL'),
      text,
      label: t('Save'),
      fields: field(
        t('URL'),
        input('url', endpoint.url, { type: 'url', placeholder: 'https://' }),
        {
          hint: t('Empty it to stop using this.'),
        },
      ),
      submit: ({ url }) =>
        url === endpoint.url || send('PATCH', route, { url: url || null }).then(redraw),
    });
  const url = endpoint.url
    ? link(addresses.endpoint(app.id, 'default'), endpoint.url)
    : muted(t('Not set'));

  return section(
    { title: t('Default URL'), text },
    div(
      'card',
      facts([
        [
          t('URL'),
          div(
            'spread',
            url,
            may('ManageEndpoint') && button(endpoint.url ? t('Change') : t('Set a URL'), edit),
          ),
        ],
        [t('Signing secret'), secretBox(route, profileOf(app, endpoint, profiles))],
      ]),
    ),
  );
}

/** @param {Visit} visit */
export default async function endpoints({ app: name, signal }) {
  const [app, standard, profiles, all] = await Promise.all([
    getApplication(name),
    get(endpointRoute(name, 'default')),
    get('/profile'),
    list(signal, {
      route: path`/app/${name}/endpoint`,
      columns: COLUMNS,
      addressOf: ({ id }) => addresses.endpoint(name, id),
      whenEmpty: () =>
        empty('globe', t('No endpoints yet'), t('Add a URL to start receiving events.')),
    }),
  ]);
  const add = linkButton(t('Add endpoint'), addresses.app(app.id, 'new-endpoint'), {
    icon: 'plus',
    kind: 'primary',
  });

  return [
    applicationHeader(app),
    section(
      {
        title: t('All endpoints'),
        text: t('Each gets the events that it subscribes to.'),
        actions: may('ManageEndpoint') && add,
      },
      all.node,
    ),
    defaultUrl(app, standard, profiles.data),
  ];
}
