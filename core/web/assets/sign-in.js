import { div, h } from './lib/dom.js';
import { t } from './lib/i18n.js';
import { redraw } from './lib/location.js';
import { signIn } from './lib/session.js';
import { logo } from './shell.js';
import { notice } from './ui/blocks.js';
import { field, form, input } from './ui/form.js';

/** @param {boolean} wasTurnedAway */
export function signInPage(wasTurnedAway) {
  const token = input('token', '', {
    type: 'password',
    required: true,
    'data-first': true,
    autocomplete: 'current-password',
  });

  return div(
    'sign-in stack',
    div('title', logo(), h('h1', { tabindex: -1 }, t('Sign in'))),
    wasTurnedAway &&
      notice(
        'warn',
        t('Your access has ended'),
        t('If you came by a link, go back to where you got it for a new one.'),
      ),
    form({
      label: t('Continue'),
      fields: [
        // For password managers, which file a password under a name.
        input('username', 'hookgate', { autocomplete: 'username', hidden: true }),
        field(t('API token'), token, { hint: t('It is kept only until you close this tab.') }),
      ],
      submit: async (values) => {
        await signIn(values.token);
        redraw();
      },
    }),
  );
}
