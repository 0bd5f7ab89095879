// All that whoever writes the receiver needs: the secret, how to verify, and when retries come.

import { get } from '../lib/api.js';
import { div } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { may } from '../lib/session.js';
import { openEndpoint, profileOf } from '../parts/endpoint.js';
import { secretBox } from '../parts/secrets.js';
import { sendingFacts, timeline } from '../parts/timeline.js';
import { verification } from '../parts/verification.js';
import { facts, section } from '../ui/blocks.js';

/** @import { Profile, Visit } from '../lib/types.js' */

/**
 * Where a signer takes two kinds of key, only the key says which this is.
 * @param {string} route
 * @param {Profile} profile
 */
async function usesPublicKey(route, { signer }) {
  if (signer.options.key_type && may('ViewEndpointSecret'))
    return (await get(`${route}/secret`)).key.startsWith('whpk_');
  return signer.options.key_type === 'ed25519';
}

/** @param {Visit} visit */
export default async function endpointSigning(visit) {
  const [{ app, endpoint, route, header }, profiles] = await Promise.all([
    openEndpoint(visit),
    get('/profile'),
  ]);
  const profile = profileOf(app, endpoint, profiles.data);

  return [
    header,
    div(
      'settings',
      section(
        {
          title: t('Signing secret'),
          text: t('With it, the receiver can tell that a request is genuine.'),
        },
        div('card padded', secretBox(route, profile)),
      ),
      section(
        {
          title: t('How to verify'),
          text: t('An event can arrive twice, so also drop ids that you have seen.'),
        },
        verification(profile.signer, await usesPublicKey(route, profile)),
      ),
      section(
        { title: t('Retries'), text: t('Any answer but a 2xx is a failure.') },
        timeline(profile.retry),
        facts(sendingFacts(profile)),
      ),
    ),
  ];
}
