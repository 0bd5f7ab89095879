import { send } from '../lib/api.js';
import { div } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { addresses, go, path } from '../lib/location.js';
import { getApplication, trailTo } from '../parts/application.js';
import { endpointBody, endpointFields } from '../parts/endpoint-form.js';
import { pageHeader } from '../ui/blocks.js';
import { linkButton } from '../ui/buttons.js';
import { form } from '../ui/form.js';
import { toast } from '../ui/toast.js';

/** @import { Visit } from '../lib/types.js' */

/** @param {Visit} visit */
export default async function newEndpoint(visit) {
  const [app, fields] = await Promise.all([getApplication(visit.app), endpointFields()]);

  return [
    pageHeader({
      trail: trailTo(app, 'endpoints'),
      title: t('New endpoint'),
      text: t('It gets a signing secret of its own. You can add headers and credentials next.'),
    }),
    div(
      'narrow',
      form({
        fields,
        label: t('Add endpoint'),
        beside: linkButton(t('Cancel'), addresses.app(app.id)),
        submit: async (values) => {
          const { id } = await send('POST', path`/app/${app.id}/endpoint`, endpointBody(values));

          toast(t('Endpoint added'));
          go(addresses.endpoint(app.id, id));
        },
      }),
    ),
  ];
}
