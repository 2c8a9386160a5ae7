// ntfy delivers a message up to three days later. Since 2.16, it can replace or withdraw one that waits.

import { parsed, type JsonObject } from '../../core/values.js';
import type { Home } from '../../home/home.js';
import { isSuccess } from '../../system/http.js';
import type { Later } from '../channel.js';
import { ntfyRefusal, poll } from './taps.js';
import { withPath, type Topic } from './topics.js';

export function laterOn(topic: Topic, home: Home, table: string): Later {
  const { name, server, headers } = topic;
  async function ask(path: string, signal: AbortSignal, method = 'GET'): Promise<JsonObject> {
    const response = await home.world.request({
      url: withPath(server, server.pathname + path),
      headers,
      signal,
      method,
    });
    if (!isSuccess(response.status)) throw ntfyRefusal(response, server.host, table, home);
    return parsed(String(await response.bytes()));
  }
  const withdraw = (sequence: string, signal: AbortSignal) => ask(`${name}/${sequence}`, signal, 'DELETE');
  async function held(signal: AbortSignal): Promise<Set<string>> {
    const { messages, problem } = await poll(topic, 'all', { home, table, signal }, { withWaiting: true });
    if (problem) throw problem;
    return new Set(messages.map(({ sequence_id: sequence }) => String(sequence)));
  }
  return {
    withdraw,
    held,
    // An older server would deliver every copy of a trial message, so the trial withdraws one that never was.
    async isPossible(signal) {
      if ((await ask('v1/health', signal)).healthy !== true) return false;
      await held(signal);
      return (await withdraw('watchers-trial', signal)).sequence_id === 'watchers-trial';
    },
  };
}
