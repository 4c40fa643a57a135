/** Beside an agent's seed. After a restore it lists the controller's addresses, which then outrank the seed's. */
export const addressesFile = "controller-addresses-1";

/** Likewise, the authorities to trust after a rotation. The seed cannot hold them, since each boot writes it afresh. */
export const authoritiesFile = "controller-ca-1.pem";

/** Beside a local controller's socket, which its machines all see: the authorities of the backup that it came from. */
export const restoredAuthoritiesFile = "restored-ca-1.pem";

/** The words of a shell that print a text, on one line. */
export function printingOf(text: string): string {
  return `echo ${Buffer.from(text).toString("base64")} | base64 -d`;
}

/** To run on a machine. Its agent needs no restart. */
export function trustRepair(caCert: string): string {
  return `${printingOf(caCert)} | sudo tee /var/lib/juju/${authoritiesFile} >/dev/null`;
}
