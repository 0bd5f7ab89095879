import { get } from '../lib/api.js';
import { span } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { badge, chips, muted, pageHeader } from '../ui/blocks.js';
import { table } from '../ui/table.js';

/**
 * @import { Plugin } from '../lib/types.js'
 * @import { Column } from '../ui/table.js'
 */

const KINDS = { queue: t('Queue'), signer: t('Signer'), retry: t('Retry policy') };

/** @type {Column<Plugin>[]} */
const COLUMNS = [
  { title: t('Kind'), kind: 'aside', cell: ({ kind }) => badge('plain', KINDS[kind]) },
  {
    title: t('Name'),
    kind: 'main wide',
    cell: ({ name, summary }) => [name, span('below', summary)],
  },
  { title: t('Profiles'), cell: ({ profiles }) => profiles.length > 0 && chips(profiles) },
  { title: 'ABI', kind: 'end extra', cell: ({ abi }) => muted(abi) },
];

export default async function plugins() {
  /** @type {{ data: Plugin[] }} */
  const { data } = await get('/plugin');

  return [
    pageHeader({
      title: t('Plugins'),
      text: t('The shared objects that this gateway has loaded.'),
    }),
    table(
      COLUMNS,
      Object.keys(KINDS).flatMap((kind) => data.filter((plugin) => plugin.kind === kind)),
    ),
  ];
}
