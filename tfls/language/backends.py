"""`backend` and `cloud` blocks. None of their arguments is required, since `init` can be given the rest."""

from dataclasses import replace

from tfls.language import features
from tfls.language.model import Argument, BlockKind, Form, Rest
from tfls.versions import Feature

# Each backend has every name that some version of either program takes.
_NAMES = {
    "local": "path workspace_dir",
    "remote": "hostname organization token",
    "azurerm": """
        access_key ado_pipeline_service_connection_id ado_service_connection_id arm_client_id arm_client_secret
        arm_subscription_id arm_tenant_id client_certificate client_certificate_password client_certificate_path
        client_id client_id_file_path client_secret client_secret_file_path container_name customer_provided_key
        encryption_scope endpoint environment key lookup_blob_endpoint metadata_host msi_endpoint oidc_request_token
        oidc_request_url oidc_token oidc_token_file_path resource_group_name sas_token snapshot storage_account_name
        subscription_id tenant_id timeout_seconds use_aks_workload_identity use_azuread_auth use_cli
        use_microsoft_graph use_msi use_oidc
    """,
    "consul": "access_token address ca_file cert_file datacenter gzip http_auth key_file lock path scheme",
    "cos": """
        accelerate acl bucket cam_role_name domain encrypt endpoint key prefix profile region secret_id secret_key
        security_token shared_credentials_dir
    """,
    "gcs": """
        access_token bucket credentials encryption_key impersonate_service_account
        impersonate_service_account_delegates kms_encryption_key path prefix project region storage_custom_endpoint
        universe_domain
    """,
    "http": """
        address client_ca_certificate_pem client_certificate_pem client_private_key_pem headers lock_address
        lock_method password retry_max retry_wait_max retry_wait_min skip_cert_verification unlock_address
        unlock_method update_method username
    """,
    "inmem": "lock_id",
    "kubernetes": """
        client_certificate client_key cluster_ca_certificate config_context config_context_auth_info
        config_context_cluster config_path config_paths host in_cluster_config insecure labels load_config_file
        namespace password proxy_url secret_suffix token username
    """,
    "oci": """
        auth bucket config_file_profile fingerprint key kms_key_id namespace obo_token private_key
        private_key_password private_key_path region sse_customer_algorithm sse_customer_key sse_customer_key_sha256
        tenancy_ocid user_ocid workspace_key_prefix
    """,
    "oss": """
        access_key acl assume_role_policy assume_role_role_arn assume_role_session_expiration assume_role_session_name
        bucket ecs_role_name encrypt endpoint key prefix profile region secret_key security_token
        shared_credentials_file sts_endpoint tablestore_endpoint tablestore_instance_name tablestore_table
    """,
    "pg": """
        conn_str index_name schema_name skip_index_creation skip_schema_creation skip_table_creation table_name
    """,
    "s3": """
        access_key acl allowed_account_ids assume_role assume_role_duration_seconds assume_role_policy
        assume_role_policy_arns assume_role_tags assume_role_transitive_tag_keys assume_role_with_web_identity bucket
        custom_ca_bundle dynamodb_endpoint dynamodb_table ec2_metadata_service_endpoint
        ec2_metadata_service_endpoint_mode encrypt endpoint endpoints external_id forbidden_account_ids
        force_path_style http_proxy https_proxy iam_endpoint insecure key kms_key_id lock_table lock_tags max_retries
        no_proxy profile region retry_mode role_arn secret_key session_name shared_config_files
        shared_credentials_file shared_credentials_files skip_credentials_validation skip_get_ec2_platforms
        skip_metadata_api_check skip_region_validation skip_requesting_account_id skip_s3_checksum sse_customer_key
        state_tags sts_endpoint sts_region token use_dualstack_endpoint use_fips_endpoint use_legacy_workflow
        use_lockfile use_path_style workspace_key_prefix
    """,
}
_SETTING = Argument(Form.CONSTANT, reads_variables=features.VARIABLES_IN_BACKENDS)
_SETTINGS = BlockKind(rest=Rest.ARGUMENTS, other=_SETTING)


def _settings(names: str) -> dict[str, Argument]:
    return dict.fromkeys(names.split(), _SETTING)


_BLOCKS = {
    "remote": {"workspaces": BlockKind(arguments=_settings("name prefix"), is_single=True)},
    "cos": {"assume_role": _SETTINGS},
    "oss": {"assume_role": _SETTINGS},
    "kubernetes": {"exec": _SETTINGS},
}
_ANY_BACKEND = BlockKind(("type",), rest=Rest.UNCHECKED, other=_SETTING, is_single=True)

BACKEND = replace(
    _ANY_BACKEND,
    variants={
        name: replace(
            _ANY_BACKEND,
            arguments=_settings(names),
            blocks=_BLOCKS.get(name, {}),
            rest=Rest.NOTHING,
            feature=features.OCI_BACKEND if name == "oci" else features.ALWAYS,
        )
        for name, names in _NAMES.items()
    },
)
CLOUD = BlockKind(
    arguments=_settings("hostname organization token"),
    blocks={"workspaces": BlockKind(arguments=_settings("name project tags"), is_single=True)},
    feature=features.CLOUD,
    is_single=True,
)

# The first versions without each backend.
REMOVED_BACKENDS = {
    **dict.fromkeys(("artifactory", "etcd", "etcdv3", "manta", "swift", "azure"), Feature((1, 3), (1, 6))),
    "atlas": Feature((0, 15), (1, 6)),
}
