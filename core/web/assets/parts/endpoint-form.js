// The fields of an endpoint, for adding one and for changing one.

import { get } from '../lib/api.js';
import { div, h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { isOperator } from '../lib/session.js';
import {
  checkbox,
  disclosure,
  field,
  input,
  namesOrNull,
  numberOrNull,
  select,
  textArea,
} from '../ui/form.js';
import { profileChoices, rateField, uidField } from './application-form.js';
import { suggestTypes } from './deliveries.js';

/**
 * @import { Endpoint, EventType } from '../lib/types.js'
 * @import { Values } from '../ui/form.js'
 */

/**
 * The text is the value. The catalogue's types are buttons that put a name in it or take one out.
 * @param {EventType[]} types
 * @param {string[]} chosen
 */
function subscriptionField(types, chosen) {
  const text = textArea('eventTypes', chosen.join(', '), { rows: 2, placeholder: t('All events') });
  const names = () => new Set(namesOrNull(text.value));

  /** @param {string} name */
  function toggle(name) {
    const wanted = names();

    if (!wanted.delete(name)) wanted.add(name);
    text.value = [...wanted].join(', ');
    mark();
  }

  const toggles = types.map(({ name, description }) =>
    h(
      'button',
      { type: 'button', class: 'chip', title: description, click: () => toggle(name) },
      name,
    ),
  );

  function mark() {
    const wanted = names();

    for (const one of toggles) one.ariaPressed = String(wanted.has(one.textContent));
  }

  text.addEventListener('input', mark);
  mark();
  return field(
    t('Event types'),
    text,
    { hint: t('Leave it empty for all. “charge.*” is every type that begins with “charge.”.') },
    types.length > 0 && div('chips choices', toggles),
  );
}

/** @param {Endpoint} [endpoint] */
export async function endpointFields(endpoint) {
  const isDefault = endpoint?.id === 'default';
  const [types, profiles] = await Promise.all([
    suggestTypes(),
    isOperator() ? get('/profile') : null,
  ]);
  const { channels, throttleRate, concurrency, ordered, profile, uid } = endpoint ?? {};

  return [
    field(
      t('URL'),
      input('url', endpoint?.url, {
        type: 'url',
        placeholder: 'https://',
        required: !isDefault,
        'data-first': !endpoint,
      }),
      { hint: t('Each event is sent to it as a POST, until it answers with a 2xx.') },
    ),
    field(t('Description'), input('description', endpoint?.description), { optional: true }),
    subscriptionField(types, endpoint?.eventTypes ?? []),
    disclosure(
      t('Limits and more'),
      Boolean(channels || throttleRate || concurrency || ordered || profile),
      rateField(throttleRate),
      field(
        t('Requests at once'),
        input('concurrency', concurrency, { type: 'number', min: 1, max: 1024 }),
        { optional: true },
      ),
      checkbox(
        'ordered',
        t('Deliver in order'),
        ordered,
        t('One at a time. A message that fails holds back those after it.'),
      ),
      field(t('Channels'), input('channels', channels?.join(', ')), {
        optional: true,
        hint: t('It then gets only the messages that have one of these.'),
      }),
      !isDefault && uidField(uid),
      profiles &&
        field(
          t('Profile'),
          select(
            'profile',
            [['', t('That of the application')], ...profileChoices(profiles.data)],
            profile,
          ),
        ),
    ),
  ];
}

/**
 * A URL that has not been edited is not sent, since it is shown without its password.
 * @type {(values: Values, old?: Endpoint) => object}
 */
export const endpointBody = (values, old) => ({
  url: values.url === old?.url ? undefined : values.url || null,
  description: values.description,
  eventTypes: namesOrNull(values.eventTypes),
  channels: namesOrNull(values.channels),
  throttleRate: numberOrNull(values.throttleRate),
  concurrency: numberOrNull(values.concurrency),
  ordered: Boolean(values.ordered),
  uid: values.uid === '' ? null : values.uid,
  profile: values.profile === '' ? null : values.profile,
});
