import { bareId, type Mail } from './mail.js';

/** Groups mails that refer to each other, directly or through other mails. Each group has its oldest mail first. */
export function conversationsIn(mails: readonly Mail[]): Mail[][] {
  const mergedInto = new Map<string, string>();
  const rootOf = (id: string) => {
    let root = id;
    for (let next = mergedInto.get(id); next !== undefined; next = mergedInto.get(next)) root = next;
    return root;
  };
  const rootOfMail = (mail: Mail) => rootOf(bareId(mail.messageId) ?? mail.identity);
  for (const mail of mails)
    for (const id of mail.repliesTo) {
      const [ours, theirs] = [rootOfMail(mail), rootOf(id)];
      if (ours !== theirs) mergedInto.set(ours, theirs);
    }
  const groups = new Map<string, Mail[]>();
  // Dates have whole seconds, so the length of References decides between mails of the same second.
  const oldestFirst = mails.toSorted(
    (a, b) => a.sentAt - b.sentAt || a.repliesTo.length - b.repliesTo.length,
  );
  for (const mail of oldestFirst)
    groups.set(rootOfMail(mail), [...(groups.get(rootOfMail(mail)) ?? []), mail]);
  return [...groups.values()];
}

/**
 * Tells whether the conversation has moved on from one of the user's mails: the user wrote again, either to the same
 * people or after an answer. An unanswered mail that was only forwarded to others still awaits its reply.
 */
export function isSuperseded(
  mail: Mail,
  conversation: readonly Mail[],
  isMine: (mail: Mail) => boolean,
): boolean {
  const later = conversation
    .slice(conversation.indexOf(mail) + 1)
    .filter(({ identity, isDraft }) => identity !== mail.identity && !isDraft);
  const firstAnswer = later.findIndex((each) => !isMine(each) && !each.isAwayMessage);
  return later.some(
    (each, index) =>
      isMine(each) &&
      ((firstAnswer >= 0 && firstAnswer < index) ||
        each.addressees.some((address) => mail.addressees.includes(address))),
  );
}
