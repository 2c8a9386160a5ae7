export const LOOP_STATUSES = ['open', 'completed', 'cancelled'] as const;
export type LoopStatus = (typeof LOOP_STATUSES)[number];

export interface Note {
  at: string;
  text: string;
  /** The event that left this note, which is what keeps it from being left twice. */
  event?: string;
  watcher?: string;
}

/** A promise that is tracked until somebody closes it. */
export interface Loop {
  id: string;
  title: string;
  status: LoopStatus;
  owner?: string | null;
  due?: string | null;
  created_at?: string;
  notes: Note[];
}
