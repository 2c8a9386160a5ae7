import { field, required } from '../../core/fields.js';
import { Control, Form } from './controls.js';
import { inputFor } from './inputs.js';
import { blank, type Filled } from './refusal.js';

export const ADDRESS = inputFor(
  'url',
  'Paste a URL',
  required(field.text('A product, a feed or any page. It is read once, to see what can be watched there')),
);

export function AddressForm({ filled = blank() }: { filled?: Filled }) {
  return (
    <Form
      action="suggest"
      hidden={{ loop: filled.values.get('loop'), back: 'add?job=page' }}
      filled={filled}
      class="card inline"
    >
      <Control input={ADDRESS} filled={filled} />
      <button class="primary">Look</button>
    </Form>
  );
}
