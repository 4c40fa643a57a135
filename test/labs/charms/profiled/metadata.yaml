name: profiled
summary: Reports the devices that it found when it was installed or refreshed
description: For tests, which copy it and add an lxd-profile.yaml.
