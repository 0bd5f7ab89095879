// An endpoint's signing secrets, hidden until somebody asks to see them.

import { get, send } from '../lib/api.js';
import { div, span, swap } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { may } from '../lib/session.js';
import { badge, code, copyable, countdown, muted, notice } from '../ui/blocks.js';
import { button } from '../ui/buttons.js';
import { ask } from '../ui/dialog.js';
import { field, input, select } from '../ui/form.js';
import { toast } from '../ui/toast.js';

/** @import { Profile, Secrets } from '../lib/types.js' */

/** @type {[string, string][]} */
const GRACE_PERIODS = [
  ['0', t('No time: revoke it now')],
  ['3600', t('1 hour')],
  ['86400', t('24 hours')],
  ['604800', t('7 days')],
];

/**
 * @param {string} route
 * @param {Profile} profile
 * @param {() => unknown} done
 */
function askToRotate(route, profile, done) {
  ask({
    title: t('Rotate the secret'),
    text: t('A new secret replaces the present one, which can keep signing for a while.'),
    label: t('Rotate'),
    dangerous: true,
    fields: [
      profile.signer.singleSignature &&
        notice(
          'warn',
          t('Requests here have only one signature'),
          t(
            'The old secret signs until its time ends, and only then the new one. Have the receiver accept both before that.',
          ),
        ),
      field(t('Keep the old secret for'), select('gracePeriodSeconds', GRACE_PERIODS, '86400')),
      field(t('New secret'), input('key', '', { class: 'mono' }), {
        optional: true,
        hint: t('Leave it empty to have one made.'),
      }),
    ],
    submit: async ({ gracePeriodSeconds, key }) => {
      const body = { gracePeriodSeconds: Number(gracePeriodSeconds), key: key || null };

      await send('POST', `${route}/secret/rotate`, body);
      toast(t('Secret rotated'));
      await done();
    },
  });
}

/** @type {(secrets: Secrets) => HTMLElement[]} */
const revealed = ({ keys }) =>
  keys
    .toReversed()
    .map(({ key, signs, expiresAt }) =>
      div(
        'secret',
        copyable(key),
        keys.length > 1 &&
          (signs ? badge('good', t('Signs now')) : badge('plain', t('Signs later'))),
        expiresAt && muted([t('Expires'), ' ', countdown(expiresAt)]),
      ),
    );

/**
 * @param {string} route of the endpoint
 * @param {Profile} profile
 */
export function secretBox(route, profile) {
  const box = div('secrets');
  const toggle = button(t('Reveal'), () => show(toggle.ariaExpanded !== 'true'), { icon: 'eye' });
  const keys = div('keys');

  /** @param {boolean} wanted */
  async function show(wanted) {
    const secrets = wanted ? await get(`${route}/secret`) : null;

    swap(keys, secrets ? revealed(secrets) : div('secret', span('masked', code('•'.repeat(28)))));
    toggle.ariaExpanded = String(wanted);
    toggle.lastChild?.replaceWith(wanted ? t('Hide') : t('Reveal'));
  }

  const rotate = () => askToRotate(route, profile, () => show(may('ViewEndpointSecret')));

  show(false);
  swap(
    box,
    keys,
    div(
      'actions',
      may('ViewEndpointSecret') && toggle,
      may('ManageEndpointSecret') && button(t('Rotate'), rotate, { icon: 'retry' }),
    ),
  );
  return box;
}
