"""What the tests of job logs share."""

import csv
import io

KIB, MIB, GIB = 2**10, 2**20, 2**30


def cell(text):
    try:
        return float(text) if text else None
    except ValueError:
        return text


def ask(racklens, catalog, *words):
    """The rows of an answer, with numbers after the first column, and its notes."""
    result = racklens.run("query", "--catalog", catalog, "--format", "csv", "--unmatched", *words)
    assert result.returncode == 0, result.stderr
    rows = list(csv.reader(io.StringIO(result.stdout)))[1:]
    return [[row[0], *map(cell, row[1:])] for row in rows], result.stderr


def catalog_for(write_catalog, format_name, *texts, **keys):
    """A dataset `jobs` with a file for each text."""
    files = {f"log{number}.txt": text for number, text in enumerate(texts)}
    dataset = {"path": list(files), "format": format_name, **keys}
    return write_catalog({"datasets": {"jobs": dataset}}, files)


# The columns of the real exports that have no header.
FOX = """JobID JobIDRaw User Account State Start End AveCPU AveDiskRead AveDiskWrite AveRSS
AveVMSize ElapsedRaw ExitCode Layout MaxRSS MaxVMSize MinCPU ReqCPUS ReqMem ReqNodes Reservation
Submit Suspended SystemCPU TimelimitRaw UserCPU NodeList Partition AllocTRES Priority JobName"""
GRONINGEN = """JobID JobName User Partition NodeList NNodes NCPUS NTasks State Submit Start End
Timelimit Elapsed TotalCPU CPUTime UserCPU SystemCPU ReqMem MaxRSS MaxVMSize ReqTRES AllocTRES
TRESUsageInTot TRESUsageInMax TRESUsageOutTot MaxDiskRead MaxDiskWrite MaxRSSNode MaxRSSTask
MaxVMSizeNode MaxVMSizeTask MaxDiskReadNode MaxDiskReadTask MaxDiskWriteNode MaxDiskWriteTask
Comment"""
XDMOD = """JobID JobIDRaw Cluster Partition QOS Account Group GID User UID Submit Eligible Start End
Elapsed ExitCode State NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit NodeList JobName"""
