import { intro, outro } from '@clack/prompts';
import { perform } from '../../actions/perform.js';
import { formatDuration } from '../../core/duration.js';
import { requireValidConfig, type Home } from '../../home/home.js';
import { remindedLine } from '../../messages/phone.js';
import { collectAllReplies } from '../../runner/collect-replies.js';
import { doctor } from '../../setup/doctor.js';
import { installedWith, installSchedule } from '../../setup/schedulers/install.js';
import { ask, Cancelled, say, untilItWorks } from './ask.js';
import { channelStep } from './channel-step.js';
import { mailStep } from './mail-step.js';

async function schedulerStep(home: Home): Promise<void> {
  const installed = await installedWith(home, 'sweep');
  if (installed) say.good(`The sweep is scheduled with ${installed.name}.`);
  else if (
    await ask.yes(
      `Check your watchers every ${formatDuration(home.settings.sweep.every)}? Nothing is told without that.`,
    )
  ) {
    const { scheduler, warnings } = await installSchedule(home);
    say.good(`The sweep is scheduled with ${scheduler}.`);
    warnings.forEach(say.bad);
  }
}

async function examineAll(home: Home): Promise<void> {
  await collectAllReplies(home);
  const faults = (await doctor(home)).filter(({ status }) => status !== 'ok');
  for (const { check, detail, fix } of faults) say.bad(`${check}: ${detail}\n${fix}`);
  if (faults.length === 0) say.good('watchers doctor finds nothing wrong.');
}

async function reminderStep(home: Home): Promise<void> {
  if (!(await ask.yes('Make a first reminder?'))) return;
  const text = await ask.text('Of what?', { example: 'Call the dentist' });
  const when = await ask.text('When?', { fallback: 'tomorrow 9am' });
  const made = await perform({ ...home, caller: { source: 'command' } }, 'remind', { when, text });
  say.good(`You will be reminded on ${remindedLine(made, home.settings.timezone)}.`);
}

/** Asks its way through the config. Each step opens the home again, since the step before may have changed it. */
export async function setup(open: () => Home, telegramApi: string | undefined): Promise<number> {
  requireValidConfig(open());
  const steps: [string, (home: Home) => Promise<void>][] = [
    ['1 of 3: messages', (home) => channelStep(home, telegramApi)],
    ['2 of 3: mail', mailStep],
    ['3 of 3: the schedule', schedulerStep],
    ['Trying it all', examineAll],
    ['A first reminder', reminderStep],
  ];
  intro('watchers setup');
  try {
    for (const [title, step] of steps) {
      say.step(title);
      const home = open();
      await untilItWorks(() => step(home), home.secrets.redact);
    }
  } catch (error) {
    if (!(error instanceof Cancelled)) throw error;
    outro('Stopped. The steps that worked are saved.');
    return 130;
  }
  outro('Done. To see what else can be watched: watchers add --help');
  return 0;
}
