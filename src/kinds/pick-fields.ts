import type { PickWords } from '../content/follow/choose.js';
import type { LinePlace } from '../content/follow/place.js';
import { keyed, type Wording } from '../core/errors.js';
import { field } from '../core/fields.js';
import { cut } from '../core/text.js';

export const pickFields = {
  pick: {
    ...field.text('Words or a price that it shows now; that line is followed', { maxLength: 1024 }),
    excludes: 'selector',
  },
  near: {
    ...field.text('With pick: words of a line before it, such as the name of its row', { maxLength: 1024 }),
    describes: 'pick',
  },
};
type Config = Partial<PickWords>;

export const whyNotPicked = ({ pick, near }: Config): Wording | undefined =>
  near !== undefined && pick === undefined
    ? keyed`{near} needs {pick}, to say which line is meant.`
    : undefined;

/** The place outlasts a change of the watcher's condition, since the picked words may have left the page by then. */
export interface PickMemory {
  lasting?: { of: string; place: LinePlace; nth?: number };
}

export const pickedWords = ({ pick, near }: Config) =>
  pick && `“${cut(pick, 60)}”${near ? ` after “${cut(near, 40)}”` : ''}`;
