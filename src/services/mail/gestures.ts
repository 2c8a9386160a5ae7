import type { MessageStructureObject } from 'imapflow';

/** A gesture is a mail that a button or a mail program sends, with no answer in it. */
export type Gesture = 'reaction' | 'receipt' | 'calendar';

/** Outlook marks a reaction only by the words with which its text starts. */
const OUTLOOK_REACTION = /^\s*(\[\w+\]\s*)?[^.:>]{1,80} reacted to your message:/;

/** Tells whether a mail's headers leave open that it is a gesture, so that its parts must be looked at. */
export function mayBeGesture(contentType: string, disposition: string): boolean {
  return !/^\s*(text\/(plain|html)|$)/i.test(contentType) || /^\s*reaction/i.test(disposition);
}

export function isReadReceipt(contentType: string): boolean {
  return /report-type\s*=\s*"?disposition-notification/i.test(contentType);
}

/** Finds the part that marks a gesture. An attached file or an enclosed mail says nothing about the mail around it. */
export function gestureIn(node: MessageStructureObject | undefined): Gesture | undefined {
  if (!node) return undefined;
  const { type, disposition, parameters, childNodes = [] } = node;
  if (type.startsWith('multipart/')) return childNodes.map(gestureIn).find(Boolean);
  if (disposition === 'reaction' || type === 'text/vnd.google.email-reaction+json') return 'reaction';
  if (type.endsWith('disposition-notification')) return 'receipt';
  const isCalendarReply = type === 'text/calendar' && parameters?.method?.toLowerCase() === 'reply';
  return isCalendarReply && disposition !== 'attachment' ? 'calendar' : undefined;
}

export function gestureInText(foldedText: string): Gesture | undefined {
  return OUTLOOK_REACTION.test(foldedText.slice(0, 200)) ? 'reaction' : undefined;
}
