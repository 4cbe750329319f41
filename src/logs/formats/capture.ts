import { CaptureDecoder } from '../store/decoder';
import { isCaptureHeader } from '../store/format';
import type { Format } from '../decoding/format';

export const capture: Format = {
  recognises: isCaptureHeader,
  open({ file, outbox }) {
    const decoder = new CaptureDecoder();
    return (record, line) => {
      const result = decoder.decode(record, { file, line });
      if (result && 'request' in result) outbox.add(result);
      else if (result) outbox.skip(result);
    };
  },
};
