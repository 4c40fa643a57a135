import os
from urllib.parse import parse_qsl, urlencode

from neutron_lib.plugins.ml2 import api


class Driver(api.MechanismDriver):
    """A switch that accepts every port at once."""
    connectivity = 'l2'

    def initialize(self):
        pass

    def bind_port(self, context):
        context.set_binding(context.segments_to_bind[0]['id'], 'bridge',
                            {'port_filter': True}, status='ACTIVE')


def quirks(_, flag):
    """While the flag file exists, for all or with a project's id after it, rule listings lose their filters."""
    kept = {'tenant_id', 'fields', 'limit', 'marker', 'page_reverse'}

    def wrap(app):
        def handle(env, start_response):
            flags = flag, flag + env.get('HTTP_X_PROJECT_ID', '')
            if '/security-group-rules' in env['PATH_INFO'] and any(map(os.path.exists, flags)):
                query = parse_qsl(env.get('QUERY_STRING', ''))
                env['QUERY_STRING'] = urlencode([p for p in query if p[0] in kept])
            return app(env, start_response)
        return handle
    return wrap
