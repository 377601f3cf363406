"""Which arguments hold a document, and of which shape; and what is known of the attributes that go into one."""

from collections.abc import Mapping, Sequence

from tfls.documents.catalogue import NAME, TEXT
from tfls.documents.shapes import ShapeName
from tfls.language.scopes import is_dynamic
from tfls.syntax import tree

POLICY_DOCUMENT = "aws_iam_policy_document"

# Each is a type of resource or data source, and the path to an argument or a nested block. `aws_` is left out.
_HOLDERS: Mapping[ShapeName, str] = {
    "containers": "ecs_task_definition.container_definitions",
    "identity": """
        iam_group_policy.policy iam_policy.policy iam_role.inline_policy.policy iam_role_policy.policy
        iam_user_policy.policy ssoadmin_permission_set_inline_policy.inline_policy
    """,
    "trust": "iam_role.assume_role_policy",
    "bucket": """
        s3_access_point.policy s3_bucket.policy s3_bucket_policy.policy s3control_access_point_policy.policy
        s3control_bucket_policy.policy s3control_multi_region_access_point_policy.details.policy
        s3control_object_lambda_access_point_policy.policy
    """,
    "resource": """
        acmpca_policy.policy api_gateway_domain_name.policy api_gateway_rest_api.policy
        api_gateway_rest_api_policy.policy backup_vault_policy.policy
        cloudsearch_domain_service_access_policy.access_policy cloudwatch_event_bus_policy.policy
        cloudwatch_log_delivery_destination_policy.delivery_destination_policy
        cloudwatch_log_destination_policy.access_policy cloudwatch_log_resource_policy.policy_document
        codeartifact_domain_permissions_policy.policy_document
        codeartifact_repository_permissions_policy.policy_document codebuild_resource_policy.policy
        dynamodb_resource_policy.policy ecr_registry_policy.policy ecr_repository_creation_template.repository_policy
        ecr_repository_policy.policy ecrpublic_repository_policy.policy efs_file_system_policy.policy
        elasticsearch_domain.access_policies elasticsearch_domain_policy.access_policies
        fsx_s3_access_point_attachment.s3_access_point.policy glacier_vault.access_policy glacier_vault_lock.policy
        glue_resource_policy.policy kinesis_resource_policy.policy kms_external_key.policy kms_key.policy
        kms_key_policy.policy kms_replica_external_key.policy kms_replica_key.policy
        media_store_container_policy.policy msk_cluster_policy.policy networkfirewall_resource_policy.policy
        oam_sink_policy.policy opensearch_domain.access_policies opensearch_domain_policy.access_policies
        prometheus_resource_policy.policy_document redshift_resource_policy.policy
        redshiftserverless_resource_policy.policy s3control_access_grants_instance_resource_policy.policy
        s3files_file_system_policy.policy s3tables_table_bucket_policy.resource_policy
        s3tables_table_policy.resource_policy s3vectors_vector_bucket_policy.policy
        sagemaker_model_package_group_policy.resource_policy schemas_registry_policy.policy
        secretsmanager_secret.policy secretsmanager_secret_policy.policy ses_identity_policy.policy
        sesv2_email_identity_policy.policy sns_topic.policy sns_topic_policy.policy sqs_queue.policy
        sqs_queue_policy.policy vpclattice_auth_policy.policy vpclattice_resource_policy.policy
        xray_resource_policy.policy_document organizations_resource_policy.content
    """,
    "any": """
        iot_policy.policy rolesanywhere_profile.session_policy transfer_access.policy transfer_user.policy
        vpc_endpoint.policy vpc_endpoint_policy.policy odb_network.kms_policy_document odb_network.s3_policy_document
        odb_network.sts_policy_document iam_principal_policy_simulation.resource_policy_json
    """,
    "maybe a policy": """
        organizations_policy.content iam_policy_document.override_json iam_policy_document.source_json
        iam_policy_document.override_policy_documents iam_policy_document.source_policy_documents
    """,
    "statement block": "iam_policy_document.statement",
    "principals block": "iam_policy_document.statement.principals iam_policy_document.statement.not_principals",
    "condition block": "iam_policy_document.statement.condition",
    "json": """
        batch_job_definition.container_properties batch_job_definition.ecs_properties
        batch_job_definition.node_properties cloudwatch_dashboard.dashboard_body cloudwatch_event_archive.event_pattern
        cloudwatch_event_rule.event_pattern cloudwatch_event_target.input cloudwatch_log_account_policy.policy_document
        cloudwatch_log_data_protection_policy.policy_document cloudwatch_log_index_policy.policy_document
        controltower_landing_zone.manifest_json ecr_lifecycle_policy.policy
        ecr_repository_creation_template.lifecycle_policy emr_cluster.configurations_json
        emr_instance_group.autoscaling_policy emr_instance_group.configurations_json lambda_invocation.input
        networkmanager_core_network.base_policy_document networkmanager_core_network_policy_attachment.policy_document
        opensearchserverless_access_policy.policy opensearchserverless_lifecycle_policy.policy
        opensearchserverless_security_policy.policy sfn_state_machine.definition sns_topic.archive_policy
        sns_topic.delivery_policy sns_topic_data_protection_policy.policy sns_topic_subscription.delivery_policy
        sns_topic_subscription.filter_policy sns_topic_subscription.redrive_policy sns_topic_subscription.replay_policy
        sqs_queue.redrive_allow_policy sqs_queue.redrive_policy sqs_queue_redrive_allow_policy.redrive_allow_policy
        sqs_queue_redrive_policy.redrive_policy wafv2_rule_group.rules_json wafv2_web_acl.rule_json
        azurerm_policy_definition.metadata azurerm_policy_definition.parameters azurerm_policy_definition.policy_rule
        azurerm_resource_group_template_deployment.parameters_content
        azurerm_resource_group_template_deployment.template_content
        azurerm_virtual_machine_extension.protected_settings azurerm_virtual_machine_extension.settings
        google_bigquery_table.schema google_monitoring_dashboard.dashboard_json google_project_iam_policy.policy_data
    """,
}


def _arn(service: str, resource: str) -> dict[str, str]:
    return {"arn": f"arn:{NAME}:{service}:{'' if service == 'iam' else NAME}:{NAME}:{resource}"}


# The form of some attributes' values. A policy's text has none, as its blocks say what it holds.
ATTRIBUTE_FORMS: Mapping[str, Mapping[str, str]] = {
    POLICY_DOCUMENT: {"json": "", "minified_json": ""},
    "aws_s3_bucket": {"arn": f"arn:{NAME}:s3:::{NAME}", "id": NAME, "bucket": NAME},
    "aws_dynamodb_table": {**_arn("dynamodb", f"table/{NAME}"), "id": NAME},
    "aws_ecr_repository": _arn("ecr", f"repository/{TEXT}"),
    "aws_iam_role": {**_arn("iam", f"role/{TEXT}"), "id": NAME, "name": NAME},
    "aws_kinesis_stream": _arn("kinesis", f"stream/{NAME}"),
    "aws_kms_alias": _arn("kms", f"alias/{TEXT}"),
    "aws_kms_key": _arn("kms", f"key/{NAME}"),
    "aws_lambda_function": _arn("lambda", f"function:{TEXT}"),
    "aws_secretsmanager_secret": _arn("secretsmanager", f"secret:{TEXT}"),
    "aws_sns_topic": _arn("sns", NAME),
    "aws_sqs_queue": _arn("sqs", NAME),
    "aws_ssm_parameter": _arn("ssm", f"parameter/{TEXT}"),
}


def path_of(nested: Sequence[tree.Block]) -> tuple[str, ...]:
    """That of the last of these blocks in a resource, whether they are written out or `dynamic`."""
    names = (block.labels[0].name if is_dynamic(block) else block.name for block in nested)
    return tuple(name for name in names if name != "content")


def _by_type() -> dict[str, dict[tuple[str, ...], ShapeName]]:
    holders: dict[str, dict[tuple[str, ...], ShapeName]] = {}
    for shape, paths in _HOLDERS.items():
        for resource_type, *path in (path.split(".") for path in paths.split()):
            name = resource_type if resource_type.startswith(("azurerm_", "google_")) else f"aws_{resource_type}"
            holders.setdefault(name, {})[tuple(path)] = shape
    return holders


HOLDERS: Mapping[str, Mapping[tuple[str, ...], ShapeName]] = _by_type()
