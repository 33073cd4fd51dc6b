from engine.common.report import counted as counted
