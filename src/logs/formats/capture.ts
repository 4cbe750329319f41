import { CaptureDecoder } from '../store/decoder';
import { isCaptureHeader } from '../store/format';
import type { Format } from '../decoding/format';
import { isBeingRecorded } from '../store/recording';

const UNFINISHED = 'its recorder was killed, or is still running';

export const capture: Format = {
  recognises: isCaptureHeader,
  open({ file, outbox, atEnd }) {
    const decoder = new CaptureDecoder();
    atEnd(() => {
      if (isBeingRecorded(file)) return;
      for (const line of decoder.running.values()) outbox.skip({ file, line, reason: UNFINISHED, isHole: true });
    });
    return (record, line) => {
      const result = decoder.decode(record, { file, line });
      if (result && 'request' in result) outbox.add(result);
      else if (result) outbox.skip(result);
    };
  },
};
