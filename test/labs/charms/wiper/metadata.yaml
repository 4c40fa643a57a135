name: wiper
summary: Deletes every security group rule in its project
description: For tests in the OpenStack lab. It acts as a clean-up does on a Neutron that ignores list filters.
