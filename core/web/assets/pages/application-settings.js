import { get, send } from '../lib/api.js';
import { div } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { go, path, redraw } from '../lib/location.js';
import { applicationHeader, getApplication } from '../parts/application.js';
import { applicationBody, applicationFields } from '../parts/application-form.js';
import { facts, section } from '../ui/blocks.js';
import { button } from '../ui/buttons.js';
import { confirmDanger } from '../ui/dialog.js';
import { form } from '../ui/form.js';
import { toast } from '../ui/toast.js';

/** @import { Application, Visit } from '../lib/types.js' */

/** @param {Application} app */
function revocation(app) {
  const text = t('Every portal link and token of this application stops working at once.');
  const revoke = async () => {
    await send('POST', path`/auth/app/${app.id}/expire-all`, {});
    toast(t('Access revoked'));
  };
  const confirm = () => confirmDanger(t('Revoke all access?'), text, t('Revoke'), revoke);

  return section(
    { title: t('Portal access'), text },
    button(t('Revoke all access'), confirm, { kind: 'danger' }),
  );
}

/** @param {Application} app */
function deletion(app) {
  const text = t(
    'Its endpoints go with it, and what is waiting is never sent. This cannot be undone.',
  );
  const remove = async () => {
    await send('DELETE', path`/app/${app.id}`);
    toast(t('Application deleted'));
    go('#/app');
  };
  const confirm = () =>
    confirmDanger(t('Delete {name}?', { name: app.name }), text, t('Delete'), remove);

  return section(
    { title: t('Deletion'), text },
    button(t('Delete application'), confirm, { kind: 'danger' }),
  );
}

/** @param {Visit} visit */
export default async function applicationSettings(visit) {
  const [app, profiles] = await Promise.all([getApplication(visit.app), get('/profile')]);
  const metadata = Object.entries(app.metadata);
  const details = form({
    label: t('Save'),
    fields: applicationFields(profiles.data, app),
    submit: async (values) => {
      await send('PATCH', path`/app/${app.id}`, applicationBody(values));
      toast(t('Saved'));
      redraw();
    },
  });

  return [
    applicationHeader(app),
    div(
      'settings',
      section({ title: t('Details') }, details),
      metadata.length > 0 && section({ title: t('Metadata') }, facts(metadata)),
      revocation(app),
      deletion(app),
    ),
  ];
}
