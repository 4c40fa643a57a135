/** Beside an agent's seed. After a restore it lists the controller's addresses, which then outrank the seed's. */
export const addressesFile = "controller-addresses-1";
