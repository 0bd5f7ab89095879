import { send } from '../lib/api.js';
import { div, h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { addresses, go, redraw } from '../lib/location.js';
import { may } from '../lib/session.js';
import { authForm } from '../parts/auth-form.js';
import { openEndpoint } from '../parts/endpoint.js';
import { endpointBody, endpointFields } from '../parts/endpoint-form.js';
import { headersForm } from '../parts/headers-form.js';
import { copyable, facts, notice, section, timestamp } from '../ui/blocks.js';
import { button } from '../ui/buttons.js';
import { confirmDanger } from '../ui/dialog.js';
import { form } from '../ui/form.js';
import { toast } from '../ui/toast.js';

/** @import { Application, Endpoint, Visit } from '../lib/types.js' */

/**
 * @param {Application} app
 * @param {Endpoint} endpoint
 * @param {string} route
 */
function ending(app, endpoint, route) {
  const disable = () =>
    confirmDanger(
      t('Disable this endpoint?'),
      t('New events skip it until it is enabled. To have them kept for it, pause it instead.'),
      t('Disable'),
      () => send('PATCH', route, { disabled: true }).then(redraw),
    );
  const remove = () =>
    confirmDanger(
      t('Delete this endpoint?'),
      t('What is waiting for it is canceled, and its secret is lost. This cannot be undone.'),
      t('Delete'),
      async () => {
        await send('DELETE', route);
        toast(t('Endpoint deleted'));
        go(addresses.app(app.id));
      },
    );
  const buttons = [
    button(t('Disable endpoint'), disable, { kind: 'danger' }),
    endpoint.id !== 'default' && button(t('Delete endpoint'), remove, { kind: 'danger' }),
  ];

  return section(
    { title: t('Stop sending'), text: t('Its history stays either way.') },
    div('actions', buttons),
  );
}

/** @param {Visit} visit */
export default async function endpointSettings(visit) {
  const { app, endpoint, route, change, header } = await openEndpoint(visit);
  const [fields, headers] = await Promise.all([endpointFields(endpoint), headersForm(route)]);
  let saved = endpoint;
  const details = form({
    fields,
    label: t('Save'),
    submit: async (values) => {
      saved = await change(endpointBody(values, saved), t('Saved'));
    },
  });

  /** @type {(content: HTMLElement) => HTMLElement} */
  const guarded = (content) => h('fieldset', { disabled: !may('ManageEndpoint') }, content);

  return [
    header,
    !may('ManageEndpoint') && notice('plain', t('Your access does not allow changes.')),
    div(
      'settings',
      section(
        { title: t('Destination'), text: t('Where events go, and which ones.') },
        guarded(details),
      ),
      section({ title: t('Headers'), text: t('Sent with every request.') }, guarded(headers)),
      section(
        {
          title: t('Authentication'),
          text: t('For a receiver that asks for more than the signature.'),
        },
        guarded(authForm(endpoint.auth, change)),
      ),
      section(
        { title: t('Details') },
        facts([
          [t('Id'), copyable(endpoint.id)],
          [t('Created'), timestamp(endpoint.createdAt)],
          ...Object.entries(endpoint.metadata),
        ]),
      ),
      may('ManageEndpoint') && ending(app, endpoint, route),
    ),
  ];
}
