<?xml version="1.0"?>
<!-- 2+1 flavours of HISQ quarks with the tree-level Symanzik action, at beta = 6 with m_s = 0.113
     and m_l = m_s / 5. With four time slices the temperature is about 220 MeV.
       latjit hmc -i hisq_rhmc.ini.xml -o rhmc.out.xml && latjit plot rhmc.out.xml -->
<Params>
  <MCControl>
    <Cfg><cfg_type>WEAK_FIELD</cfg_type></Cfg>
    <RNG>
      <Seed><elem>11</elem><elem>0</elem><elem>0</elem><elem>0</elem></Seed>
      <Generator>PHILOX</Generator>
    </RNG>
    <StartUpdateNum>0</StartUpdateNum>
    <NWarmUpUpdates>20</NWarmUpUpdates>
    <NProductionUpdates>80</NProductionUpdates>
    <NUpdatesThisRun>100</NUpdatesThisRun>
    <SaveInterval>10</SaveInterval>
    <SavePrefix>hisq</SavePrefix>
    <SaveVolfmt>SINGLEFILE</SaveVolfmt>
    <ReproCheckFrequency>50</ReproCheckFrequency>
    <ReverseCheckFrequency>50</ReverseCheckFrequency>
    <MonitorForces>false</MonitorForces>
  </MCControl>
  <HMCTrj>
    <nrow>8 8 8 4</nrow>
    <Monomials>
      <elem>
        <Name>STAGGERED_FERM_RAT_MONOMIAL</Name>
        <FermionAction><FermAct>HISQ</FermAct></FermionAction>
        <Determinants>
          <!-- Two light flavours over two strange ones, and then three strange ones. -->
          <elem><Mass>0.0226</Mass><num_flavors>2</num_flavors><PrecMass>0.113</PrecMass></elem>
          <elem><Mass>0.113</Mass><num_flavors>3</num_flavors></elem>
        </Determinants>
        <NamedObject><monomial_id>quarks</monomial_id></NamedObject>
      </elem>
      <elem>
        <Name>GAUGE_MONOMIAL</Name>
        <GaugeAction>
          <Name>LW_TREE_GAUGEACT</Name>
          <beta>6.0</beta>
          <u0>1</u0>
          <GaugeBC><Name>PERIODIC_GAUGEBC</Name></GaugeBC>
        </GaugeAction>
        <NamedObject><monomial_id>gauge</monomial_id></NamedObject>
      </elem>
    </Monomials>
    <Hamiltonian><monomial_ids><elem>quarks</elem><elem>gauge</elem></monomial_ids></Hamiltonian>
    <MDIntegrator>
      <tau0>1</tau0>
      <Integrator>
        <Name>LCM_STS_MIN_NORM_2</Name>
        <n_steps>4</n_steps>
        <monomial_ids><elem>quarks</elem></monomial_ids>
        <SubIntegrator>
          <Name>LCM_STS_MIN_NORM_2</Name>
          <n_steps>2</n_steps>
          <monomial_ids><elem>gauge</elem></monomial_ids>
        </SubIntegrator>
      </Integrator>
    </MDIntegrator>
  </HMCTrj>
</Params>
