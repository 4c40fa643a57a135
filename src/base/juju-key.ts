/** The comment of the key that a Juju client makes for itself. */
export const jujuKeyComment = "juju-client-key";
