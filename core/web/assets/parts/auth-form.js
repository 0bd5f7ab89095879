// How the gateway proves itself to a receiver. A secret that is left empty stays as it is.

import { day } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { disclosure, field, form, input, select, textArea } from '../ui/form.js';

/**
 * @import { Auth } from '../lib/types.js'
 * @import { Change } from './endpoint.js'
 * @import { Values } from '../ui/form.js'
 */

const OAUTH = 'auth.oauth2.';
const CLIENT = 'auth.clientCertificate.';

/** @param {Auth['oauth2']} oauth */
function oauthFields(oauth) {
  /** @type {[string, string][]} */
  const methods = [
    ['client_secret_basic', t('In the Authorization header')],
    ['client_secret_post', t('In the body')],
  ];
  const secret = input(`${OAUTH}clientSecret`, '', {
    type: 'password',
    autocomplete: 'new-password',
    placeholder: oauth && t('Hidden. Type to replace it.'),
  });

  return disclosure(
    t('OAuth2 client credentials'),
    Boolean(oauth),
    field(t('Token URL'), input(`${OAUTH}tokenUrl`, oauth?.tokenUrl, { type: 'url' }), {
      hint: t('Empty it to stop using this.'),
    }),
    field(t('Client id'), input(`${OAUTH}clientId`, oauth?.clientId)),
    field(t('Client secret'), secret),
    field(t('Send the credentials'), select(`${OAUTH}authMethod`, methods, oauth?.authMethod)),
    field(t('Scope'), input(`${OAUTH}scope`, oauth?.scope), { optional: true }),
    field(t('Audience'), input(`${OAUTH}audience`, oauth?.audience), { optional: true }),
  );
}

/** @type {(client: Auth['clientCertificate']) => HTMLElement} */
const certificateFields = (client) =>
  disclosure(
    t('Client certificate (mTLS)'),
    Boolean(client),
    field(t('Certificate, in PEM'), textArea(`${CLIENT}certificate`, client?.certificate), {
      hint: client
        ? `${t('It expires on {day}.', { day: day(client.expiresAt) })} ${t('Empty it to stop using this.')}`
        : '',
    }),
    field(
      t('Private key, in PEM'),
      textArea(`${CLIENT}privateKey`, '', {
        placeholder: client && t('Hidden. Type to replace it.'),
      }),
    ),
  );

/**
 * The values whose names have a prefix, as an object; or null if the leading one is empty.
 * @param {Values} values
 * @param {string} prefix
 * @param {string} leading
 */
function group(values, prefix, leading) {
  const given = Object.entries(values).filter(([name, value]) => name.startsWith(prefix) && value);

  if (!values[prefix + leading]) return null;
  return Object.fromEntries(given.map(([name, value]) => [name.slice(prefix.length), value]));
}

/** @type {(auth: Auth | null, change: Change) => HTMLElement} */
export const authForm = (auth, change) =>
  form({
    label: t('Save authentication'),
    fields: [
      oauthFields(auth?.oauth2),
      certificateFields(auth?.clientCertificate),
      disclosure(
        t('Private certificate authority'),
        Boolean(auth?.caCertificates),
        field(
          t('Certificates to trust, in PEM'),
          textArea('auth.caCertificates', auth?.caCertificates),
        ),
      ),
    ],
    submit: (values) => {
      const parts = {
        oauth2: group(values, OAUTH, 'tokenUrl'),
        clientCertificate: group(values, CLIENT, 'certificate'),
        caCertificates: values['auth.caCertificates'] || null,
      };
      const changes = { auth: Object.values(parts).some(Boolean) ? parts : null };

      return change(changes, t('Authentication saved'));
    },
  });
