from cinder.volume import driver


class Driver(driver.VolumeDriver):
    """A 1000 GiB disk array that stores nothing and runs no command."""

    def nothing(self, *args, **kwargs):
        pass

    check_for_setup_error = create_volume = delete_volume = extend_volume = nothing
    create_snapshot = delete_snapshot = create_volume_from_snapshot = nothing
    create_cloned_volume = nothing
    ensure_export = create_export = remove_export = terminate_connection = nothing

    def clone_image(self, *args, **kwargs):
        return None, True

    def initialize_connection(self, volume, connector, **kwargs):
        return {'driver_volume_type': 'fake', 'data': {}}

    def get_volume_stats(self, refresh=False):
        return dict(volume_backend_name='lab', vendor_name='lab', driver_version='1',
                    storage_protocol='fake', reserved_percentage=0,
                    total_capacity_gb=1000, free_capacity_gb=1000)
