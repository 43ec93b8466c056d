from rulebridge.bridge.cli import main

main(prog_name="rulebridge")
