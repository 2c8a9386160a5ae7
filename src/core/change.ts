// These types describe how a watched text changed.

/** A line that was added, removed or altered. */
export interface ChangedLine {
  /** The line as it was, or null if the line is new. */
  before: string | null;
  /** The line as it is, or null if the line is gone. */
  after: string | null;
  /** The line that stands above this one. */
  above: string | null;
  /** The line alone would not have been told. */
  minor: boolean;
}

/** What one check found to be different. The lines that count come first. */
export interface Difference {
  id: string;
  /** No line counts, so nothing was told. */
  minor: boolean;
  lines: ChangedLine[];
  /** For each line that counts, the rules of `noise` that would have made it minor. A line with no sure place has none. */
  lessons?: string[][];
}

export interface KeptChange extends Difference {
  at: string;
}

/** A piece of a changed line. Only the pieces that differ have a mark. */
export interface Piece {
  text: string;
  mark?: 'removed' | 'added';
}

/** A change as `diff` gives it. */
export interface ChangeReport extends Omit<KeptChange, 'lessons'> {
  watcher: string;
  /** `ignored` is set once `ignore` has learnt the line. */
  lines: (ChangedLine & { pieces: Piece[]; ignored?: true })[];
}
