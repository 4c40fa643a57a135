"""lab.py PROGRAM ARGS...: run a service, or any OpenStack console script."""
import gc
import os
import sys
from pathlib import Path

# Start-up is mostly imports, whose objects all stay: collecting them again and again is wasted.
gc.set_threshold(50_000, 20, 100)

program = sys.argv[0] = sys.argv.pop(1)
if program in ('nova', 'cinder'):
    import eventlet
    eventlet.monkey_patch()

# Nova and Cinder would otherwise probe for the machine's outward address.
from oslo_utils import netutils
netutils.get_my_ipv4 = lambda: '127.0.0.1'


def serve(make_app):
    import waitress
    listen = sys.argv.pop(1)
    waitress.serve(make_app(), listen=listen, threads=4)


def launch(conf, services):
    from oslo_service.service import ServiceLauncher
    launcher = ServiceLauncher(conf)
    for service in services:
        launcher.launch_service(service)
    launcher.wait()


def console_output(driver, context, instance):
    """What the stand-in hypervisor has recorded, if it runs this server."""
    log = Path(__file__).parents[1] / 'guests' / instance.uuid / 'console.log'
    return log.read_bytes() if log.exists() else b'FAKE CONSOLE OUTPUT\nANOTHER\nLAST LINE'


def load_rows_faster():
    """Neutron spends most of its time building subqueries. Later releases fetch the same rows this way."""
    from neutron.common import eventlet_utils
    eventlet_utils.monkey_patch()
    from sqlalchemy.orm import RelationshipProperty, strategies
    RelationshipProperty.strategy_for(lazy='subquery')(strategies.SelectInLoader)


if program == 'neutron-server':
    load_rows_faster()

if program == 'keystone':
    from keystone.server.wsgi import initialize_public_application
    serve(initialize_public_application)
elif program == 'placement':
    from placement.wsgi import init_application
    serve(init_application)
elif program == 'nova':
    import nova.cmd
    from nova import config, objects
    objects.register_all()
    from nova import service
    from oslo_log import log
    from nova.virt.fake import FakeDriver
    FakeDriver.get_console_output = console_output
    config.parse_args(sys.argv)
    log.setup(config.CONF, 'nova')
    parts = [('conductor', 'lab'), ('scheduler', 'lab'),
             ('compute', 'host1'), ('compute', 'host2')]
    launch(config.CONF, [
        *(service.Service.create(binary='nova-' + part, topic=part, host=host)
          for part, host in parts),
        service.WSGIService('osapi_compute')])
elif program == 'cinder':
    from cinder import objects
    objects.register_all()
    from cinder.cmd import volume
    from cinder import rpc, service
    from oslo_log import log
    volume.CONF(sys.argv[1:], project='cinder')
    log.setup(volume.CONF, 'cinder')
    rpc.init(volume.CONF)
    launch(volume.CONF, [
        service.Service.create(binary='cinder-scheduler'),
        service.Service.create(binary='cinder-volume', host='lab@lab',
                               service_name='lab', coordination=True),
        service.WSGIService('osapi_volume')])
else:
    from importlib.metadata import entry_points
    main = entry_points(group='console_scripts')[program].load()
    # After `--config-file FILE` come commands with `+` between them. They share the imports, which take seconds.
    commands = [[]]
    for word in sys.argv[3:]:
        if word == '+':
            commands.append([])
        else:
            commands[-1].append(word)
    *earlier, last = (sys.argv[:3] + words for words in commands)
    for sys.argv in earlier:
        if os.fork() == 0:
            sys.exit(main())
        if os.wait()[1] != 0:
            sys.exit(1)
    sys.argv = last
    sys.exit(main())
