export const grigriVersion = "0.1.0";

/** What charms and Juju's clients are told wherever they read a version. */
export const jujuVersion = "3.6.0";
