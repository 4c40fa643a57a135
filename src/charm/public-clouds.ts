/** The clouds that are built into Juju. grigri cannot use them, but a user's `credentials.yaml` often names them. */

export const publicClouds: readonly string[] = "aws aws-china aws-gov azure azure-china equinix google oracle".split(
  " ",
);

export const publicCloudSecrets: readonly string[] =
  "secret-key application-password private-key key pass-phrase api-token".split(" ");

/** The other attributes of their credentials. */
export const publicCloudIdentifiers: readonly string[] = `access-key instance-profile-name application-id
  application-object-id subscription-id managed-subscription-id managed-identity-path client-id client-email project-id
  service-account file user tenancy fingerprint region`.split(/\s+/);
