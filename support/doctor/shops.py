"""A tenant's policy and switches."""

from ledger.controls import open_recovery, read_controls
from ledger.policies import policy_facts
from recall_site.models import Tenant
from support.doctor.results import Result, ok, warning


def check_policy(tenant: Tenant) -> Result:
    policy = policy_facts(read_controls(tenant.id).policy_id)
    if not policy.limits:
        lack = f"Version {policy.version} sets no limit" if policy.version else "There is no policy"
        return warning(f"{lack}, so every claim goes to staff.", f"Run: recall set_policy FILE --tenant {tenant.name}")
    return ok(f"Version {policy.version} sets limits for {', '.join(sorted(policy.limits))}.")


def check_controls(tenant: Tenant) -> list[Result]:
    controls, command = read_controls(tenant.id), f"recall control --tenant {tenant.name}"
    results = []
    if open_recovery(tenant.id):
        detail = "Refunds are paused after a restore, until what was paid since the backup has been entered."
        results.append(warning(detail, f"For the steps that are left, run: recall recover --tenant {tenant.name}"))
    elif controls.paused:
        detail = "Refunds are paused: claims go to staff, and no payout is started."
        results.append(warning(detail, f"When it is safe, run: {command} --resume"))
    if controls.shadow:
        detail = "Shadow mode is on, so agents refund nothing."
        results.append(warning(detail, f"To go live, run: {command} --shadow off"))
    return results or [ok("Refunds are running.")]
