import { t } from '../lib/i18n.js';
import { field, input, numberOrNull, select } from '../ui/form.js';

/**
 * @import { Application, Profile } from '../lib/types.js'
 * @import { Values } from '../ui/form.js'
 */

/** @type {(rate?: number | null) => HTMLElement} */
export const rateField = (rate) =>
  field(t('Rate limit'), input('throttleRate', rate, { type: 'number', min: 1, max: 65535 }), {
    optional: true,
    hint: t('The most requests a second. The rest wait their turn.'),
  });

/** @type {(uid?: string | null) => HTMLElement} */
export const uidField = (uid) =>
  field(t('Your own id'), input('uid', uid), {
    optional: true,
    hint: t('Works in place of the id in the API. Letters, digits, “-”, “_” and “.”.'),
  });

/** @type {(profiles: Profile[]) => [string, string][]} */
export const profileChoices = (profiles) => profiles.map(({ name }) => [name, name]);

/**
 * @param {Profile[]} profiles
 * @param {Application} [app]
 */
export function applicationFields(profiles, app) {
  const profile = app?.profile ?? profiles.find((one) => one.default)?.name;

  return [
    field(t('Name'), input('name', app?.name, { required: true })),
    uidField(app?.uid),
    field(t('Profile'), select('profile', profileChoices(profiles), profile), {
      hint: t('Decides how its webhooks are signed and retried.'),
    }),
    app
      ? rateField(app.throttleRate)
      : field(t('Default URL'), input('webhookUrl', '', { type: 'url', placeholder: 'https://' }), {
          optional: true,
        }),
  ];
}

/** @type {(values: Values) => object} */
export const applicationBody = ({ name, uid, profile, throttleRate, webhookUrl }) => ({
  name,
  profile,
  uid: uid || null,
  throttleRate: numberOrNull(throttleRate),
  webhookUrl: webhookUrl || undefined,
});
