import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.of(tag, ...(body.length < 128 ? [] : [0x81]), body.length), body]);
}

/** A self-signed X.509 certificate for a short host name. Made here, so that no private key is committed. */
export function selfSigned(host) {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const algorithm = der(0x30, der(0x06, [0x2b, 0x65, 0x70]));
  const name = der(0x30, der(0x31, der(0x30, der(0x06, [0x55, 0x04, 0x03]), der(0x0c, host))));
  const validity = der(0x30, der(0x17, '200101000000Z'), der(0x17, '491231000000Z'));
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const signed = der(0x30, der(0x02, [1]), algorithm, name, validity, name, key);
  const certificate = der(0x30, signed, algorithm, der(0x03, [0], sign(null, signed, privateKey)));
  return {
    cert: new X509Certificate(certificate).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
}
