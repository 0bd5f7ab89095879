import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { duration } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { sendingFacts, timeline } from '../parts/timeline.js';
import { badge, chips, code, facts, pageHeader } from '../ui/blocks.js';

/** @import { Profile } from '../lib/types.js' */

/** @type {(profile: Profile) => HTMLElement} */
const card = (profile) =>
  h(
    'section',
    { class: 'card padded profile' },
    h('h2', { class: 'title' }, profile.name, profile.default && badge('info', t('Default'))),
    timeline(profile.retry),
    facts(
      [
        [t('Signer'), code(profile.signer.plugin)],
        [t('Headers'), chips(profile.signer.headers)],
        [t('Retry policy'), code(profile.retry.plugin)],
        ...sendingFacts(profile),
        [t('Requests at once'), profile.concurrency],
        [t('Circuit breaker'), profile.breaker ? t('On') : t('Off')],
        [
          t('Disabled after failing for'),
          profile.disableAfterMs && duration(profile.disableAfterMs),
        ],
      ],
      'grid',
    ),
  );

export default async function profiles() {
  const { data } = await get('/profile');

  return [
    pageHeader({
      title: t('Profiles'),
      text: t('How webhooks are signed and retried. They are set in the configuration.'),
    }),
    data.map(card),
  ];
}
